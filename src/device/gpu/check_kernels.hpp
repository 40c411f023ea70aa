// The harness's own kernels for filling, hashing and comparing. Each returns its launch status.
#pragma once

#include "device/comparison.hpp"
#include "device/generator.hpp"
#include "device/gpu/api.hpp"
#include "device/probes.hpp"

namespace assay::gpu {

/// Where a kernel runs. A folding kernel writes one partial result for each block.
struct Grid {
  StreamHandle stream;
  unsigned blocks;
};

constexpr unsigned check_threads = 256;

CallStatus launch_generate(Grid grid, Array array, const Generator& generator);
CallStatus launch_nudge(Grid grid, Array array, const Nudge& nudge);
CallStatus launch_forge(Grid grid, Array array, const Forgery& forgery);
CallStatus launch_widen(Grid grid, Array array, void* wide);
CallStatus launch_profile(Grid grid, Array expected, double unit, Profile* partials);
CallStatus launch_compare(Grid grid, Array array, const void* expected, const Bound& bound,
                          Comparison* partials);
CallStatus launch_add_movement(Grid grid, Array expected, const Movement& movement);
CallStatus launch_pool(Grid grid, const Pooling& pooling);

/// Each block fills this much shared memory with NaN. Eight of them cover any multiprocessor's.
constexpr std::size_t spoiled_shared_bytes = 32 << 10;
CallStatus launch_spoil_shared(Grid grid);

/// Adds each region's digest to its sum, which is in device memory.
constexpr std::size_t digests_per_launch = 32;
CallStatus launch_digest(Grid grid, const Region* regions, unsigned count, std::uint64_t* sums);

/// Reads all of a zeroed region through the last-level cache.
CallStatus launch_sweep(Grid grid, Region zeros);

}  // namespace assay::gpu
