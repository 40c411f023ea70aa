#pragma once

#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {

constexpr unsigned chain_threads = 256;

struct ExactRoot {
  __device__ double operator()(double value) const { return sqrt(value); }
};

/// Each thread carries `chains` elements through `depth` roots, a step of each in turn.
template <unsigned chains, class Root>
__global__ void __launch_bounds__(chain_threads)
    root_chains(const double* __restrict__ in, double* __restrict__ out, std::size_t n,
                unsigned depth) {
  constexpr std::size_t per_block = std::size_t{chains} * chain_threads;
  for (std::size_t first = blockIdx.x * per_block + threadIdx.x; first < n;
       first += gridDim.x * per_block) {
    double values[chains];
#pragma unroll
    for (std::size_t chain = 0; chain < chains; ++chain) {
      const std::size_t i = first + chain * chain_threads;
      values[chain] = i < n ? in[i] : 1;
    }
    for (unsigned step = 0; step < depth; ++step) {
#pragma unroll
      for (double& value : values) {
        value = Root()(value);
      }
    }
#pragma unroll
    for (std::size_t chain = 0; chain < chains; ++chain) {
      if (const std::size_t i = first + chain * chain_threads; i < n) {
        out[i] = values[chain];
      }
    }
  }
}

template <unsigned chains, class Root>
void launch_chains(const problems::Sqrt& problem, Stream stream) {
  root_chains<chains, Root>
      <<<grid_for(ceil_div(problem.n, chains), chain_threads), chain_threads, 0, stream>>>(
          problem.in, problem.out, problem.n, static_cast<unsigned>(problem.depth));
}

}  // namespace assay::kernels
