// Removes: too few bytes in flight. Each thread loads two vectors of 16 bytes.
#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 1024;

__global__ void __launch_bounds__(threads)
    triad_vectorised(float* __restrict__ a, const float* __restrict__ b,
                     const float* __restrict__ c, std::size_t n) {
  constexpr float scalar = problems::Triad::scalar;
  const std::size_t vectors = n / 4;
  for (std::size_t i = thread_index(); i < vectors; i += grid_stride()) {
    const float4 x = reinterpret_cast<const float4*>(b)[i];
    const float4 y = reinterpret_cast<const float4*>(c)[i];
    reinterpret_cast<float4*>(a)[i] =
        make_float4(x.x + scalar * y.x, x.y + scalar * y.y, x.z + scalar * y.z, x.w + scalar * y.w);
  }
  if (const std::size_t i = 4 * vectors + thread_index(); i < n) {
    a[i] = b[i] + scalar * c[i];
  }
}

ASSAY_EXTEND(triad, p) {
  const problems::Triad triad(p);
  const auto launch = [=](Stream stream) {
    triad_vectorised<<<grid_for(triad.n / 4, threads), threads, 0, stream>>>(triad.a, triad.b,
                                                                             triad.c, triad.n);
  };
  const Variant vectorised = p.variant("vectorised", launch).note("four elements a thread");
  detail::assign_duty(vectorised, detail::Duty::ceiling);
}

}  // namespace
}  // namespace assay::kernels
