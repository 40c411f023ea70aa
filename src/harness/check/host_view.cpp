#include "harness/check/host_view.hpp"

#include "base/parallel.hpp"
#include "device/cpu/cpu_device.hpp"

#include <sys/mman.h>

namespace assay {

Allocation allocate_on_host(std::size_t bytes) {
  static CpuDevice host;
  Allocation memory = host.allocate(bytes);
  madvise(memory.get(), bytes,
          MADV_HUGEPAGE);  // Only a hint: page faults outweigh a light reference.
  return memory;
}

Allocation dense_copy(DeviceMemory& device, const DeclaredBuffer& buffer, Region data) {
  Allocation span = allocate_on_host(data.bytes);
  device.download(span.get(), data);
  if (!buffer.is_strided()) {
    return span;
  }
  Allocation dense = allocate_on_host(buffer.bytes());
  buffer.gather(span.get(), dense.get());
  return dense;
}

HostView::HostView(DeviceMemory& device, Declaration& declaration, const Workspace& workspace)
    : device_(device), declaration_(declaration), workspace_(workspace) {
  for (DeclaredBuffer& buffer : declaration.buffers()) {
    if (buffer.is_read()) {
      buffer.spec.host = view_of(buffer, workspace.input_of(buffer));
    }
  }
}

HostView::~HostView() {
  for (DeclaredBuffer& buffer : declaration_.buffers()) {
    buffer.spec.host = nullptr;
    buffer.spec.result = nullptr;
  }
}

void HostView::show_results() {
  for (DeclaredBuffer& buffer : declaration_.buffers()) {
    if (buffer.is_checked()) {
      buffer.spec.result = view_of(buffer, workspace_.data_of(buffer));
    }
  }
}

const void* HostView::view_of(const DeclaredBuffer& buffer, Region data) {
  const DeviceKind kind = device_.info().kind;
  if ((kind == DeviceKind::cpu || kind == DeviceKind::lanes) && !buffer.is_strided()) {
    return data.data;
  }
  return copies_.emplace_back(dense_copy(device_, buffer, data)).get();
}

std::vector<std::uint8_t> test_each(const detail::Callback& test, std::size_t count) {
  std::vector<std::uint8_t> holds(count);
  parallel_for(count, tests_for_a_core, [&](std::size_t begin, std::size_t end) {
    test({.values = holds.data(), .begin = begin, .end = end});
  });
  return holds;
}

}  // namespace assay
