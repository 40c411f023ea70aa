// Removes: barriers for every element, and the further launches. Each thread keeps 64 bytes in
// flight and sums in a register; the last block to finish adds up the blocks' sums, in a fixed
// order.
#include "common/block_sum.cuh"
#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 512;
constexpr unsigned vectors_per_thread = 4;
constexpr std::size_t vectors_per_block = std::size_t{threads} * vectors_per_thread;

// Several rounds of blocks even out the multiprocessors' speeds.
constexpr std::size_t blocks_per_multiprocessor = 32;

__device__ float thread_sum(const float* __restrict__ in, std::size_t n) {
  const std::size_t vectors = n / 4;
  float sum = 0;
  for (std::size_t first = blockIdx.x * vectors_per_block + threadIdx.x; first < vectors;
       first += gridDim.x * vectors_per_block) {
    float4 loaded[vectors_per_thread];
#pragma unroll
    for (std::size_t slot = 0; slot < vectors_per_thread; ++slot) {
      const std::size_t i = first + slot * threads;
      loaded[slot] = i < vectors ? reinterpret_cast<const float4*>(in)[i] : make_float4(0, 0, 0, 0);
    }
#pragma unroll
    for (const float4& value : loaded) {
      sum += (value.x + value.y) + (value.z + value.w);
    }
  }
  const std::size_t leftover = 4 * vectors + thread_index();
  return leftover < n ? sum + in[leftover] : sum;
}

/// `finished` must be zero, and is zero again afterwards.
__global__ void __launch_bounds__(threads)
    reduce_single_pass(const float* __restrict__ in, std::size_t n, volatile float* block_sums,
                       unsigned* finished, float* total) {
  __shared__ bool is_last;
  float sum = block_sum(thread_sum(in, n));
  if (threadIdx.x == 0) {
    block_sums[blockIdx.x] = sum;
    __threadfence();  // The sum must be visible before the count is.
    is_last = atomicAdd(finished, 1U) == gridDim.x - 1;
  }
  __syncthreads();
  if (!is_last) {
    return;
  }
  __threadfence();
  sum = 0;
  for (unsigned block = threadIdx.x; block < gridDim.x; block += threads) {
    sum += block_sums[block];
  }
  sum = block_sum(sum);
  if (threadIdx.x == 0) {
    *total = sum;
    *finished = 0;
  }
}

ASSAY_EXTEND(reduce, p) {
  const problems::Reduce reduce(p);
  // Every block takes the same number of steps, so none is left running alone at the end.
  const std::size_t steps = ceil_div(reduce.n, 4 * vectors_per_block);
  const unsigned grid =
      blocks(steps, ceil_div(steps, blocks_per_multiprocessor * p.device().multiprocessors));
  const auto block_sums = p.scratch<float>(grid);
  const auto finished = p.scratch<unsigned>(1);
  const auto launch = [=](Stream stream) {
    reduce_single_pass<<<grid, threads, 0, stream>>>(reduce.in, reduce.n, block_sums.data(),
                                                     finished, reduce.sum);
  };
  const Variant single_pass =
      p.variant("single-pass", launch).note("vector loads, shuffles, last block finishes");
  detail::assign_duty(single_pass, detail::Duty::ceiling);
}

}  // namespace
}  // namespace assay::kernels
