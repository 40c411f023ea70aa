// The starting point. Four bytes a thread are too few in flight to cover the memory's latency.
#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 256;

__global__ void copy_scalar(const float* __restrict__ in, float* __restrict__ out, std::size_t n) {
  for (std::size_t i = thread_index(); i < n; i += grid_stride()) {
    out[i] = in[i];
  }
}

ASSAY_EXTEND(copy, p) {
  const problems::Copy copy(p);
  p.variant("scalar", [=](Stream stream) {
     copy_scalar<<<grid_for(copy.n, threads), threads, 0, stream>>>(copy.in, copy.out, copy.n);
   }).note("4 bytes a thread");
}

}  // namespace
}  // namespace assay::kernels
