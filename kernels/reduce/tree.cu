// The starting point: one element a thread and a tree in shared memory, launched again on the
// partial sums until one is left. Most of its time goes to barriers.
#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 256;

__global__ void reduce_tree(const float* in, std::size_t n, float* sums) {
  __shared__ float values[threads];
  float mine = 0;
  for (std::size_t i = thread_index(); i < n; i += grid_stride()) {
    mine += in[i];
  }
  values[threadIdx.x] = mine;
  for (unsigned half = threads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) {
      values[threadIdx.x] += values[threadIdx.x + half];
    }
  }
  if (threadIdx.x == 0) {
    sums[blockIdx.x] = values[0];
  }
}

ASSAY_EXTEND(reduce, p) {
  const problems::Reduce reduce(p);
  // Each level's sums follow the last level's, and the levels shrink by far more than half.
  const auto levels = p.scratch<float>(std::size_t{2} * grid_for(reduce.n, threads));
  p.variant("tree", [=](Stream stream) {
     const float* in = reduce.in;
     float* sums = levels;
     std::size_t count = reduce.n;
     for (unsigned grid = 0; grid != 1; in = sums, sums += grid, count = grid) {
       grid = grid_for(count, threads);
       reduce_tree<<<grid, threads, 0, stream>>>(in, count, grid == 1 ? reduce.sum.data() : sums);
     }
   }).note("shared-memory tree, one launch a level");
}

}  // namespace
}  // namespace assay::kernels
