#pragma once

#include <functional>
#include <memory>

#include "device/elements.hpp"
#include "record/environment.hpp"

namespace assay {

/// Memory on a device, aligned to 256 bytes.
using Allocation = std::unique_ptr<std::byte, std::function<void(std::byte*)>>;

/// A device's memory and its one stream. Operations run in order on that stream; those that return
/// data wait for it. Failures throw Error.
class DeviceMemory {
 public:
  virtual ~DeviceMemory() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  virtual void* stream() = 0;

  /// Waits for every stream. It keeps throwing once a kernel has broken the device's context.
  virtual void synchronize() = 0;

  virtual std::uint64_t free_bytes() = 0;
  virtual Allocation allocate(std::size_t bytes) = 0;

  /// Says which part of an allocation kernels may touch, for a device that can hold them to it.
  virtual void confine(Region /*allocation*/, Region /*usable*/, const char* /*name*/) {}

  virtual void upload(Region to, const void* from) = 0;
  virtual void download(void* to, Region from) = 0;
  virtual void copy(Region to, const void* from) = 0;
  virtual void set(Region region, std::uint8_t byte) = 0;
};

}  // namespace assay
