// The starting point: one element a thread.
#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 256;

__global__ void triad_scalar(float* __restrict__ a, const float* __restrict__ b,
                             const float* __restrict__ c, std::size_t n) {
  for (std::size_t i = thread_index(); i < n; i += grid_stride()) {
    a[i] = b[i] + problems::Triad::scalar * c[i];
  }
}

ASSAY_EXTEND(triad, p) {
  const problems::Triad triad(p);
  p.baseline("scalar", [=](Stream stream) {
     triad_scalar<<<grid_for(triad.n, threads), threads, 0, stream>>>(triad.a, triad.b, triad.c,
                                                                      triad.n);
   }).note("one element a thread");
}

}  // namespace
}  // namespace assay::kernels
