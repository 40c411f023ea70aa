// Removes: contention on hot bins, by merging a block's updates in a shared-memory table first.
// Random indices have no hot bins, so here the table only costs time: the rung shows what a loss
// looks like.
#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned updates_per_thread = 8;
constexpr unsigned slots = 2048;
constexpr std::uint32_t no_bin = 0xFFFFFFFF;

__global__ void scatter_privatised(const std::uint32_t* __restrict__ index,
                                   const float* __restrict__ values, float* bins, std::size_t n) {
  __shared__ std::uint32_t slot_bins[slots];
  __shared__ float slot_sums[slots];
  for (unsigned slot = threadIdx.x; slot < slots; slot += threads) {
    slot_bins[slot] = no_bin;
    slot_sums[slot] = 0;
  }
  __syncthreads();
  for (std::size_t i = thread_index(); i < n; i += grid_stride()) {
    const std::uint32_t bin = index[i];
    const std::uint32_t owner = atomicCAS(&slot_bins[bin % slots], no_bin, bin);
    if (owner == no_bin || owner == bin) {
      atomicAdd(&slot_sums[bin % slots], values[i]);
    } else {
      atomicAdd(&bins[bin], values[i]);
    }
  }
  __syncthreads();
  for (unsigned slot = threadIdx.x; slot < slots; slot += threads) {
    if (slot_bins[slot] != no_bin) {
      atomicAdd(&bins[slot_bins[slot]], slot_sums[slot]);
    }
  }
}

ASSAY_EXTEND(scatter, p) {
  const problems::Scatter s(p);
  const unsigned grid = grid_for(ceil_div(s.n, updates_per_thread), threads);
  p.variant("privatised", [=](Stream stream) {
     scatter_privatised<<<grid, threads, 0, stream>>>(s.index, s.values, s.bins, s.n);
   }).note("merges repeats in shared memory first");
}

}  // namespace
}  // namespace assay::kernels
