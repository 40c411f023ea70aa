// The harness's own kernels for filling, hashing and comparing. Each returns its launch status.
#pragma once

#include "device/comparison.hpp"
#include "device/generator.hpp"

#include <cuda_runtime_api.h>

namespace assay::cuda {

/// Where a kernel runs. A folding kernel writes one partial result for each block.
struct Grid {
  cudaStream_t stream;
  unsigned blocks;
};

constexpr unsigned check_threads = 256;

cudaError_t launch_generate(Grid grid, Array array, const Generator& generator);
cudaError_t launch_widen(Grid grid, Array array, void* wide);
cudaError_t launch_profile(Grid grid, Array expected, double unit, Profile* partials);
cudaError_t launch_compare(Grid grid, Array array, const void* expected, const Bound& bound,
                           Comparison* partials);

/// Adds the region's digest to `*sum`, which is in device memory.
cudaError_t launch_digest(Grid grid, Region region, std::uint64_t* sum);

/// Reads all of a zeroed region through the last-level cache.
cudaError_t launch_sweep(Grid grid, Region zeros);

}  // namespace assay::cuda
