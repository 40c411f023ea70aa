#pragma once

#include "record/environment.hpp"

namespace assay::test {

/// What an H100 SXM reports of itself.
inline DeviceInfo h100() {
  return {.id = "cuda:0",
          .kind = DeviceKind::cuda,
          .name = "H100",
          .architecture = "sm_90",
          .multiprocessors = 132,
          .cache_bytes = 50 << 20,
          .clock_mhz = 1980,
          .memory_clock_mhz = 2619,
          .memory_bus_bits = 5120};
}

}  // namespace assay::test
