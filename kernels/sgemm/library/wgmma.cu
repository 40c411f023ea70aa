// Removes: every instruction but the multiplies from the warps that multiply. TMA fills shared
// memory, wgmma reads it there, and blocks stay resident, so the next tile is loading while the
// last is stored.
#include "sgemm/library/persistent.cuh"
#include "sgemm/library/rungs.cuh"

namespace assay::kernels {
namespace {

using namespace hopper;

template <unsigned tile_columns, unsigned stages>
struct HalfProducts {
  static constexpr unsigned columns = tile_columns;
  using Ring = TileRing<columns, stages>;

  __device__ static bool is_wanted() { return true; }

  __device__ static unsigned multiply_stage(Consumer<Ring>& me, float (&sums)[columns / 2],
                                            bool accumulate) {
    const unsigned stage = me.ring.take();
    begin_multiplies();
#pragma unroll
    for (unsigned slice = 0; slice < packed_block / 16; ++slice) {
      multiply(sums, me.ring.a(stage, me.warpgroup, slice), me.ring.b(stage, slice),
               accumulate || slice > 0);
    }
    commit_multiplies();
    return stage;
  }

  __device__ static void consume(Consumer<Ring>& me, const Schedule& schedule) {
    float sums[columns / 2] = {};
    schedule.for_each_tile([&](unsigned top, unsigned left) {
      pin(sums);
      unsigned last = multiply_stage(me, sums, false);
      for (unsigned done = 1; done < schedule.stages_per_tile; ++done) {
        const unsigned stage = multiply_stage(me, sums, true);
        wait_for_multiplies<1>();
        me.ring.release(last);
        last = stage;
      }
      wait_for_multiplies<0>();
      pin(sums);
      me.ring.release(last);
      me.writer.write(sums, top + me.first_row, left);
    });
  }
};

}  // namespace

void run_wgmma(const PackedPair& packed, const Output& c, const LaunchSite& site) {
  if (rounds_for(c, 64, site) == 1) {
    launch_persistent(packed, c, HalfProducts<64, 8>(), site);
  } else if (3 * rounds_for(c, 128, site) < 5 * rounds_for(c, 256, site)) {
    launch_persistent(packed, c, HalfProducts<128, 6>(), site);
  } else {
    launch_persistent(packed, c, HalfProducts<256, 4>(), site);
  }
}

}  // namespace assay::kernels
