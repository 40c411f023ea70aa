// The frame of both Hopper rungs: one block on each multiprocessor, which works through tiles of c
// with a warp that only fetches and two warpgroups that only multiply.
#pragma once

#include "sgemm/library/tensor_map.cuh"
#include "sgemm/library/tile_ring.cuh"
#include "sgemm/library/tile_writer.cuh"

#include <algorithm>

namespace assay::kernels::hopper {

constexpr unsigned warpgroup_threads = 128;
constexpr unsigned block_threads = 3 * warpgroup_threads;

/// The tiles of one block, in order.
struct Schedule {
  unsigned clusters_down;
  unsigned tiles_across;
  unsigned columns;
  unsigned stages_per_tile;

  /// Calls `work(top, left)` for each. Both blocks of a cluster take the same number, even where
  /// the lower one lies past the edge.
  template <class Work>
  __device__ void for_each_tile(Work work) const {
    for (unsigned index = blockIdx.x / cluster_blocks; index < clusters_down * tiles_across;
         index += gridDim.x / cluster_blocks) {
      const TileIndex tile = tile_in_bands(index, clusters_down, tiles_across);
      work((tile.down * cluster_blocks + blockIdx.x % cluster_blocks) * tile_rows,
           tile.across * columns);
    }
  }
};

/// What a consumer warp has to work with.
template <class Ring>
struct Consumer {
  Ring ring;
  TileWriter writer;
  unsigned warpgroup;
  unsigned first_row;  ///< Of this warp's 16 within a tile.
};

struct TensorMaps {
  CUtensorMap a;
  CUtensorMap b;
  CUtensorMap c;
};

/// `Math` has a type Ring, a count `columns`, `is_wanted()` with one answer for the whole grid, and
/// `consume(consumer, schedule)`.
template <class Math>
__global__ void __launch_bounds__(block_threads, 1)
    sgemm_persistent(const __grid_constant__ TensorMaps maps, const __grid_constant__ Output c,
                     const Schedule schedule, const Math math) {
#ifdef ASSAY_HOPPER_CODE
  using Ring = typename Math::Ring;  // NOLINT(readability-redundant-typename): for older compilers.
  extern __shared__ unsigned char persistent_shared[];
  const Shared tiles = (shared_address(persistent_shared) + 1023) & ~1023U;
  const Shared staging = tiles + Ring::tile_bytes;
  Ring ring(tiles, staging + consumer_warps * TileWriter::staging_bytes);
  if (threadIdx.x == 0) {
    ring.init();
  }
  sync_cluster();
  wait_for_earlier_kernel();
  if (!math.is_wanted()) {
    return;
  }

  // By way of a shuffle, so that the compiler knows it to be the same in every lane.
  const unsigned warp = __shfl_sync(0xFFFFFFFFU, threadIdx.x / 32, 0);
  if (warp >= consumer_warps) {
    shrink_registers<40>();
    if (threadIdx.x == 32 * consumer_warps) {
      schedule.for_each_tile([&](unsigned top, unsigned left) {
        for (unsigned stage = 0; stage < schedule.stages_per_tile; ++stage) {
          ring.fill(maps.a, maps.b, top, left, stage * packed_block);
        }
      });
    }
    __syncwarp();
    sync_cluster();
  } else {
    grow_registers<232>();
    Consumer<Ring> consumer{ring, TileWriter(c, maps.c, staging + warp * TileWriter::staging_bytes),
                            warp / 4, warp * TileWriter::rows};
    math.consume(consumer, schedule);
    TileWriter::finish();
    sync_cluster();  // The other block may still arrive at our barriers.
  }
#endif
}

/// How many rounds of tiles of this width c takes.
inline unsigned rounds_for(const Output& c, unsigned columns, const LaunchSite& site) {
  return blocks(
      std::size_t{blocks(c.rows, cluster_blocks * tile_rows)} * blocks(c.columns, columns),
      site.multiprocessors / cluster_blocks);
}

template <class Math>
void launch_persistent(const PackedPair& packed, const Output& c, const Math& math,
                       const LaunchSite& site) {
  using Ring = typename Math::Ring;  // NOLINT(readability-redundant-typename): for older compilers.
  constexpr std::size_t shared_bytes =
      1023 + Ring::tile_bytes + consumer_warps * TileWriter::staging_bytes + Ring::barrier_bytes;
  const Schedule schedule{blocks(c.rows, cluster_blocks * tile_rows),
                          blocks(c.columns, Math::columns), Math::columns,
                          packed.a.length / packed_block};
  const TensorMaps maps{map_operand(packed.a, tile_rows),
                        map_operand(packed.b, Math::columns / cluster_blocks),
                        TileWriter::can_copy(c) ? map_output(c, TileWriter::rows) : CUtensorMap{}};
  const unsigned clusters = std::min(schedule.clusters_down * schedule.tiles_across,
                                     site.multiprocessors / cluster_blocks);

  cudaLaunchAttribute attributes[2]{};
  attributes[0].id = cudaLaunchAttributeClusterDimension;
  attributes[0].val.clusterDim = {cluster_blocks, 1, 1};
  // The blocks may set themselves up while the packing kernel drains.
  attributes[1].id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attributes[1].val.programmaticStreamSerializationAllowed = 1;
  const cudaLaunchConfig_t config{
      clusters * cluster_blocks, block_threads, shared_bytes, site.stream, attributes, 2};
  allow_shared_bytes(sgemm_persistent<Math>, shared_bytes);
  check(cudaLaunchKernelEx(&config, sgemm_persistent<Math>, maps, c, schedule, math));
}

}  // namespace assay::kernels::hopper
