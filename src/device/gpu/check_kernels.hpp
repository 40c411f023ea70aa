// The harness's own kernels for filling, hashing and comparing. Each returns its launch status.
#pragma once

#include "device/comparison.hpp"
#include "device/generator.hpp"
#include "device/gpu/api.hpp"

namespace assay::gpu {

/// Where a kernel runs. A folding kernel writes one partial result for each block.
struct Grid {
  StreamHandle stream;
  unsigned blocks;
};

constexpr unsigned check_threads = 256;

CallStatus launch_generate(Grid grid, Array array, const Generator& generator);
CallStatus launch_widen(Grid grid, Array array, void* wide);
CallStatus launch_profile(Grid grid, Array expected, double unit, Profile* partials);
CallStatus launch_compare(Grid grid, Array array, const void* expected, const Bound& bound,
                          Comparison* partials);

/// Adds the region's digest to `*sum`, which is in device memory.
CallStatus launch_digest(Grid grid, Region region, std::uint64_t* sum);

/// Reads all of a zeroed region through the last-level cache.
CallStatus launch_sweep(Grid grid, Region zeros);

}  // namespace assay::gpu
