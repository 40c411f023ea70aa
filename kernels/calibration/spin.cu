// A kernel of known length: one thread that watches the device's own clock.
#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

__device__ std::uint64_t now_ns() {
#ifdef __HIP_PLATFORM_AMD__
  constexpr std::uint64_t tick_ns = 10;  // The real-time counter runs at 100 MHz.
  return tick_ns * __builtin_amdgcn_s_memrealtime();
#else
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
#endif
}

__global__ void spin(std::uint64_t wanted_ns, std::uint64_t* waited_ns) {
  const std::uint64_t start = now_ns();
  std::uint64_t elapsed_ns = 0;
  while (elapsed_ns < wanted_ns) {
    elapsed_ns = now_ns() - start;
  }
  *waited_ns = elapsed_ns < wanted_ns ? elapsed_ns : wanted_ns;
}

ASSAY_EXTEND(spin, p) {
  const problems::Spin problem(p);
  p.baseline("spin", [=](Stream stream) {
     spin<<<1, 1, 0, stream>>>(1000 * problem.microseconds, problem.waited_ns);
   }).note("waits by the device's clock");
}

}  // namespace
}  // namespace assay::kernels
