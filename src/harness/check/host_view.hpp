// The device's buffers as a problem's host functions read them.
#pragma once

#include "harness/check/workspace.hpp"

#include <cstdint>
#include <vector>

namespace assay {

/// Memory on the host, with unmapped space around it. A reference that computes an index from
/// values that it did not expect then crashes, and does not spoil the harness.
Allocation allocate_on_host(std::size_t bytes);

/// The elements of a buffer on the device, without gaps.
Allocation dense_copy(DeviceMemory& device, const DeclaredBuffer& buffer, Region data);

/// Lets host() read the inputs while it lives.
class HostView {
 public:
  HostView(DeviceMemory& device, Declaration& declaration, const Workspace& workspace);
  HostView(const HostView&) = delete;
  HostView& operator=(const HostView&) = delete;
  ~HostView();

  /// Lets result() read the outputs too.
  void show_results();

 private:
  const void* view_of(const DeclaredBuffer& buffer, Region data);

  DeviceMemory& device_;
  Declaration& declaration_;
  const Workspace& workspace_;
  std::vector<Allocation> copies_;
};

constexpr std::size_t tests_for_a_core = 1 << 12;

/// What a predicate or a mask says of each of `count` elements. A HostView must be alive.
std::vector<std::uint8_t> test_each(const detail::Callback& test, std::size_t count);

}  // namespace assay
