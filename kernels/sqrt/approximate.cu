// Removes: the Newton steps that make a root correctly rounded, and with them 30 bits of accuracy.
// It is a precision class of its own, so it counts as no improvement.
#include "sqrt/chains.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

struct ApproximateRoot {
  /// For positive, normal values only.
  __device__ double operator()(double value) const {
#ifdef __HIP_PLATFORM_AMD__
    return __builtin_amdgcn_sqrt(value);  // v_sqrt_f64.
#else
    double reciprocal_root = 0;
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(reciprocal_root) : "d"(value));
    return value * reciprocal_root;
#endif
  }
};

ASSAY_EXTEND(sqrt, p) {
  const problems::Sqrt problem(p);
  p.variant("approximate",
            [=](Stream stream) { launch_chains<4, ApproximateRoot>(problem, stream); })
      .precision(Precision::fp64_approximate)
      .note("the hardware's estimate, unrefined");
}

}  // namespace
}  // namespace assay::kernels
