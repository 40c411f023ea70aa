#pragma once

#include "lanes/fault.hpp"
#include "lanes/gpu_model.hpp"

#include <assay/lanes/model/abi.hpp>

#include <string>

namespace assay::lanes {

struct Launch {
  GpuModel gpu;
  abi::Kernel kernel;
  abi::Extent grid;
  abi::Extent block;
  std::size_t dynamic_shared_bytes;
  std::size_t allowed_shared_bytes;  ///< Static and dynamic together.
  const char* file;
  unsigned line;

  [[nodiscard]] std::string place() const { return Actor{file, line}.place(); }
};

constexpr std::uint64_t count_of(abi::Extent extent) {
  return std::uint64_t{extent.x} * extent.y * extent.z;
}

constexpr abi::Extent index_in(abi::Extent extent, std::uint64_t number) {
  return {static_cast<unsigned>(number % extent.x),
          static_cast<unsigned>(number / extent.x % extent.y),
          static_cast<unsigned>(number / extent.x / extent.y)};
}

constexpr Actor::Index as_index(abi::Extent extent) { return {extent.x, extent.y, extent.z}; }

/// "(1, 0, 0)".
std::string text_of(abi::Extent extent);

const GpuModel& current_gpu();

/// Whether kernels run under Assay's harness, and not in a program of their own.
bool is_in_harness();

/// Lets `kernel` have this much dynamic shared memory.
void raise_shared_limit(const void* kernel, std::size_t bytes);

}  // namespace assay::lanes
