// Removes: the choice between FP32's accuracy and the tensor cores' speed. Each float is a high and
// a low half, and three of their four products are summed. Tensor cores truncate as they
// accumulate, so they sum only 64 steps at a time, and the CUDA cores add those sums with proper
// rounding (Ootomo and Yokota, arXiv 2203.03341).
#include "sgemm/library/persistent.cuh"
#include "sgemm/library/rungs.cuh"
#include "sgemm/library/split.cuh"

namespace assay::kernels {
// Named: in code for other architectures much of it is unused, which would be a warning.
namespace emulated {

using namespace hopper;

/// Merges the groups' qualities over a warp, in every lane.
__device__ LineQuality warp_quality(const SplitOperand& operand) {
  LineQuality quality;
#pragma unroll 8
  for (unsigned group = threadIdx.x % 32; group < operand.groups; group += 32) {
    quality.merge(operand.qualities[group]);
  }
  for (int distance = 16; distance > 0; distance /= 2) {
    quality.merge({__shfl_xor_sync(0xFFFFFFFFU, quality.margin, distance),
                   __shfl_xor_sync(0xFFFFFFFFU, quality.has_tiny, distance)});
  }
  return quality;
}

template <unsigned tile_columns, unsigned stages>
struct SplitProducts {
  static constexpr unsigned columns = tile_columns;
  using Ring = TileRing<columns, stages>;
  using Sums = float[columns / 2];

  // A stage's four slices of 16 halves.
  static constexpr unsigned high = 0;
  static constexpr unsigned low = 2;

  SplitOperand a;
  SplitOperand b;
  unsigned rows;
  unsigned all_columns;
  unsigned k;
  int* falls_back;

  /// Decided before anything is stored, because the FP32 path may need to read c.
  [[nodiscard]] __device__ bool is_wanted() const {
    const bool safe = is_safe(warp_quality(a), warp_quality(b), k);
    if (blockIdx.x == 0 && threadIdx.x == 0) {
      *falls_back = safe ? 0 : 1;
    }
    return safe;
  }

  __device__ static void multiply_parts(Consumer<Ring>& me, Sums& sums, unsigned stage,
                                        unsigned a_part, unsigned b_part, bool accumulate) {
#pragma unroll
    for (unsigned slice = 0; slice < 2; ++slice) {
      multiply(sums, me.ring.a(stage, me.warpgroup, a_part + slice),
               me.ring.b(stage, b_part + slice), accumulate || slice > 0);
    }
  }

  /// Two stages. The small products go first, while there is little for truncation to take from.
  __device__ static void multiply_run(Consumer<Ring>& me, Sums& sums) {
    const unsigned first = me.ring.take();
    pin(sums);
    begin_multiplies();
    multiply_parts(me, sums, first, low, high, false);
    multiply_parts(me, sums, first, high, low, true);
    commit_multiplies();
    const unsigned second = me.ring.take();
    begin_multiplies();
    multiply_parts(me, sums, second, low, high, true);
    multiply_parts(me, sums, second, high, low, true);
    multiply_parts(me, sums, first, high, high, true);
    multiply_parts(me, sums, second, high, high, true);
    commit_multiplies();
    wait_for_multiplies<0>();
    pin(sums);
    me.ring.release(first);
    me.ring.release(second);
  }

  /// The factors are applied in halves of the same sign, so no step overflows unless the result
  /// does.
  __device__ void unscale(Sums& sums, unsigned top, unsigned left) const {
    const unsigned lane = threadIdx.x % 32;
    const float2 row_factors[2]{a.unscale[min(top + lane / 4, rows - 1)],
                                a.unscale[min(top + lane / 4 + 8, rows - 1)]};
#pragma unroll
    for (unsigned i = 0; i < columns / 2; ++i) {
      const float2 row = row_factors[i / 2 % 2];
      const float2 column =
          b.unscale[min(left + i / 4 * 8 + lane % 4 * 2 + i % 2, all_columns - 1)];
      sums[i] = sums[i] * (row.x * column.x) * (row.y * column.y);
    }
  }

  __device__ void consume(Consumer<Ring>& me, const Schedule& schedule) const {
    Sums run = {};
    schedule.for_each_tile([&](unsigned top, unsigned left) {
      Sums totals = {};
      for (unsigned done = 0; done < schedule.stages_per_tile; done += 2) {
        multiply_run(me, run);
#pragma unroll
        for (unsigned i = 0; i < columns / 2; ++i) {
          totals[i] += run[i];
        }
      }
      unscale(totals, top + me.first_row, left);
      me.writer.write(totals, top + me.first_row, left);
    });
  }
};

template <class Math>
void multiply_split(const Gemm& g, const SplitWorkspace& split, const LaunchSite& site) {
  launch_persistent(split.packed, g.c,
                    Math{split.a, split.b, g.c.rows, g.c.columns, g.k, split.falls_back}, site);
}

}  // namespace emulated

using namespace emulated;

std::size_t emulated_workspace_bytes(const Gemm& g) { return SplitWorkspace(g, nullptr).bytes; }

const int* emulated_fallback_flag(const Gemm& g, void* workspace) {
  return SplitWorkspace(g, workspace).falls_back;
}

void run_emulated(const Gemm& g, void* workspace, const LaunchSite& site) {
  const SplitWorkspace split(g, workspace);
  split_operands(g, split, site.stream);
  if (3 * rounds_for(g.c, 64, site) < 5 * rounds_for(g.c, 128, site)) {
    multiply_split<SplitProducts<64, 8>>(g, split, site);
  } else {
    multiply_split<SplitProducts<128, 6>>(g, split, site);
  }
  // Only the device knows whether this is needed, and asking would stall the stream.
  run_pipelined(g, site, split.falls_back);
}

}  // namespace assay::kernels
