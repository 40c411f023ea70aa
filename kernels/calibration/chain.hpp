#pragma once

#include <assay/gpu.hpp>

#include <cstddef>
#include <cstdint>

namespace assay::kernels {

/// Work whose time is proportional to `steps`: each needs the last, and none can be skipped.
ASSAY_HOST_DEVICE inline std::uint32_t scramble(std::uint32_t value, std::size_t steps) {
  for (std::size_t step = 0; step < steps; ++step) {
    value = (value ^ (value >> 15U)) * 0x2C1B3C6DU + 1;
  }
  return value;
}

/// Every variant scrambles `steps` for its result and some more for nothing, so that all run the
/// same code. The variant `longer` takes 2% more steps in all.
constexpr std::size_t usual_extra(std::size_t steps) { return steps / 4; }
constexpr std::size_t longer_extra(std::size_t steps) {
  return usual_extra(steps) + (steps + usual_extra(steps)) / 50;
}

}  // namespace assay::kernels
