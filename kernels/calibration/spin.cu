// A kernel of known length: one thread that watches the device's own clock.
#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

#ifndef __HIP_PLATFORM_AMD__
__device__ std::uint64_t now_ticks() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

std::uint64_t ticks_per_millisecond() { return 1'000'000; }
#elif HIP_VERSION >= 50300000 && !defined(ASSAY_LANES_WAVE)
__device__ std::uint64_t now_ticks() { return wall_clock64(); }

std::uint64_t ticks_per_millisecond() {
  int device = 0;
  int kilohertz = 0;
  check(hipGetDevice(&device));
  check(hipDeviceGetAttribute(&kilohertz, hipDeviceAttributeWallClockRate, device));
  return kilohertz;
}
#else
__device__ std::uint64_t now_ticks() { return clock64(); }

/// Not known: it differs between AMD's GPUs.
std::uint64_t ticks_per_millisecond() { return 0; }
#endif

__global__ void spin(std::uint64_t wanted_ticks, std::uint64_t wanted_ns,
                     std::uint64_t* waited_ns) {
  const std::uint64_t start = now_ticks();
  std::uint64_t elapsed = 0;
  while (elapsed < wanted_ticks) {
    elapsed = now_ticks() - start;
  }
  *waited_ns = wanted_ns;
}

ASSAY_EXTEND(spin, p) {
  const problems::Spin problem(p);
  const std::uint64_t rate = p.device().is_gpu ? ticks_per_millisecond() : 0;
  const std::uint64_t ticks = ceil_div(rate * problem.microseconds, 1000);
  p.baseline("spin",
             [=](Stream stream) {
               spin<<<1, 1, 0, stream>>>(ticks, 1000 * problem.microseconds, problem.waited_ns);
             })
      .note("waits by the device's clock")
      .skip_if(rate == 0,
               "the rate of the device's clock is not known; that needs a GPU and ROCm 5.3");
}

}  // namespace
}  // namespace assay::kernels
