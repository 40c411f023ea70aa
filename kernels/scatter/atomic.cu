// The starting point: one atomic add in global memory for each update.
#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 256;

__global__ void scatter_atomic(const std::uint32_t* __restrict__ index,
                               const float* __restrict__ values, float* bins, std::size_t n) {
  for (std::size_t i = thread_index(); i < n; i += grid_stride()) {
    atomicAdd(&bins[index[i]], values[i]);
  }
}

ASSAY_EXTEND(scatter, p) {
  const problems::Scatter s(p);
  p.baseline("atomic", [=](Stream stream) {
     scatter_atomic<<<grid_for(s.n, threads), threads, 0, stream>>>(s.index, s.values, s.bins, s.n);
   }).note("one global atomic an update");
}

}  // namespace
}  // namespace assay::kernels
