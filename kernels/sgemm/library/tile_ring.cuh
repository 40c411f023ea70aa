// The ring of tiles between a block's producer warp and its two consumer warpgroups. The two blocks
// of a cluster lie one above the other, so each fetches half of their common tile of b for both.
#pragma once

#include "sgemm/library/packed.cuh"
#include "sgemm/library/warpgroup_mma.cuh"

namespace assay::kernels::hopper {

constexpr unsigned tile_rows = 128;
constexpr unsigned cluster_blocks = 2;
constexpr unsigned consumer_warps = 8;
constexpr unsigned line_bytes = packed_block * sizeof(__half);

/// One thread's place in the ring. Each thread steps through the same stages on its own.
template <unsigned columns, unsigned stages>
class TileRing {
 public:
  static constexpr unsigned a_bytes = tile_rows * line_bytes;
  static constexpr unsigned stage_bytes = a_bytes + columns * line_bytes;
  static constexpr unsigned tile_bytes = stages * stage_bytes;
  static constexpr unsigned barrier_bytes = 2 * stages * sizeof(std::uint64_t);

  /// `tiles` must be aligned to 1024 bytes, the period of the swizzle.
  __device__ TileRing(Shared tiles, Shared barriers) : tiles_(tiles), barriers_(barriers) {}

  /// For one thread, before the cluster synchronises.
  __device__ void init() const {
    for (unsigned stage = 0; stage < stages; ++stage) {
      init_barrier(filled(stage), 1);
      init_barrier(emptied(stage), cluster_blocks * consumer_warps);
    }
    publish_barriers();
  }

  /// For the producer: once both blocks are done with the next stage, starts filling it.
  __device__ void fill(const CUtensorMap& a, const CUtensorMap& b, unsigned top, unsigned left,
                       unsigned step) {
    constexpr unsigned share = columns / cluster_blocks;
    const unsigned rank = blockIdx.x % cluster_blocks;
    wait_barrier(emptied(stage_), parity_ ^ 1U);
    arrive_expecting(filled(stage_), stage_bytes);
    const Shared tile = tiles_ + stage_ * stage_bytes;
    load_box(tile, a, step, top, filled(stage_));
    multicast_box(tile + a_bytes + rank * share * line_bytes, b, step, left + rank * share,
                  filled(stage_), (1U << cluster_blocks) - 1);
    advance();
  }

  /// For a consumer: waits for the next stage and returns its number.
  __device__ unsigned take() {
    wait_barrier(filled(stage_), parity_);
    const unsigned stage = stage_;
    advance();
    return stage;
  }

  /// For a consumer warp whose multiplies have finished reading the stage.
  __device__ void release(unsigned stage) const {
    if (const unsigned lane = threadIdx.x % 32; lane < cluster_blocks) {
      arrive_in_block(emptied(stage), lane);
    }
  }

  /// A slice of the 64 rows that belong to one warpgroup.
  [[nodiscard]] __device__ Descriptor a(unsigned stage, unsigned warpgroup, unsigned slice) const {
    return describe(tiles_ + stage * stage_bytes + warpgroup * (a_bytes / 2), slice);
  }
  [[nodiscard]] __device__ Descriptor b(unsigned stage, unsigned slice) const {
    return describe(tiles_ + stage * stage_bytes + a_bytes, slice);
  }

 private:
  [[nodiscard]] __device__ Shared filled(unsigned stage) const { return barriers_ + 8 * stage; }
  [[nodiscard]] __device__ Shared emptied(unsigned stage) const {
    return barriers_ + 8 * (stages + stage);
  }

  __device__ void advance() {
    if (++stage_ == stages) {
      stage_ = 0;
      parity_ ^= 1U;
    }
  }

  Shared tiles_;
  Shared barriers_;
  unsigned stage_ = 0;
  unsigned parity_ = 0;
};

}  // namespace assay::kernels::hopper
