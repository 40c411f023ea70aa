// Removes: the second kernel of a vector times a large matrix, which costs a twentieth of the time
// at 4096 x 4096. The blocks of a cluster share out k, and add up their sums in FP64 through each
// other's shared memory.
#include "sgemm/library/hopper.cuh"
#include "sgemm/library/rungs.cuh"

#include <algorithm>
#include <bit>

namespace assay::kernels {
// Named: in code for other architectures much of it is unused, which would be a warning.
namespace vector {

constexpr unsigned threads = 256;
constexpr unsigned warps = threads / 32;
constexpr unsigned threads_along_x = 8;
constexpr unsigned threads_along_k = threads / threads_along_x;
constexpr unsigned block_lines = 4 * threads_along_x;
constexpr unsigned steps_at_once = 8;
constexpr unsigned resident = 4;
constexpr unsigned largest_cluster = 8;

#ifdef ASSAY_HOPPER_CODE
/// One thread's sums for four adjacent lines of x, over every `apart`-th step.
class QuadSums {
 public:
  __device__ QuadSums(const Operand& x, const Operand& y, unsigned line, unsigned step,
                      unsigned apart)
      : x_(reinterpret_cast<const float4*>(x.from(0, step).data + line), apart * x.pitch / 4),
        y_(y.from(0, step).data, apart * y.step_stride()) {}

  /// All the loads come first, so that they overlap.
  template <unsigned steps>
  __device__ void add_next() {
    float4 quads[steps];
    float factors[steps];
#pragma unroll
    for (unsigned turn = 0; turn < steps; ++turn) {
      quads[turn] = load_ahead(x_.next());
      factors[turn] = load_ahead(y_.next());
    }
#pragma unroll
    for (unsigned turn = 0; turn < steps; ++turn) {
      const double factor = factors[turn];
      sums[0] += factor * quads[turn].x;
      sums[1] += factor * quads[turn].y;
      sums[2] += factor * quads[turn].z;
      sums[3] += factor * quads[turn].w;
    }
  }

  __device__ void add_steps(unsigned count) {
#pragma unroll 1
    for (; count >= steps_at_once; count -= steps_at_once) {
      add_next<steps_at_once>();
    }
    if ((count & 4U) != 0) {
      add_next<4>();
    }
    if ((count & 2U) != 0) {
      add_next<2>();
    }
    if ((count & 1U) != 0) {
      add_next<1>();
    }
  }

  double sums[4] = {};

 private:
  Cursor<const float4> x_;
  Cursor<const float> y_;
};

/// Gives the first `block_lines` threads of the cluster's first block a line's total each.
__device__ double total_over_cluster(double (&sums)[4], unsigned cluster) {
  __shared__ double of_warps[warps][block_lines];
  __shared__ double of_block[block_lines];
#pragma unroll
  for (unsigned i = 0; i < 4; ++i) {
    for (int distance = threads_along_x; distance < 32; distance *= 2) {
      sums[i] += __shfl_xor_sync(0xFFFFFFFFU, sums[i], distance);
    }
    if (threadIdx.x % 32 < threads_along_x) {
      of_warps[threadIdx.x / 32][threadIdx.x % 32 * 4 + i] = sums[i];
    }
  }
  __syncthreads();
  double total = 0;
  if (threadIdx.x < block_lines) {
    for (const auto& of_warp : of_warps) {
      total += of_warp[threadIdx.x];
    }
    of_block[threadIdx.x] = total;
  }
  if (cluster > 1) {
    hopper::cluster_sync();
    if (blockIdx.x % cluster == 0 && threadIdx.x < block_lines) {
      for (unsigned block = 1; block < cluster; ++block) {
        total += hopper::in_block(of_block, block)[threadIdx.x];
      }
    }
    hopper::cluster_sync();  // A block's shared memory ends with it.
  }
  return total;
}
#endif

__global__ void __launch_bounds__(threads, resident)
    sgemm_vector(const __grid_constant__ Gemm g, bool is_x_b, unsigned cluster) {
#ifdef ASSAY_HOPPER_CODE
  const Piece piece = g.piece(blockIdx.y);
  const Operand x = is_x_b ? piece.b : piece.a;
  const Operand y = is_x_b ? piece.a : piece.b;
  const unsigned first_line = blockIdx.x / cluster * block_lines;
  const unsigned quad_line = first_line + threadIdx.x % threads_along_x * 4;
  const unsigned step = blockIdx.x % cluster * threads_along_k + threadIdx.x / threads_along_x;
  const unsigned apart = cluster * threads_along_k;
  QuadSums quad(x, y, quad_line, step, apart);
  wait_for_earlier_kernel();
  if (quad_line < x.lines) {
    quad.add_steps((piece.k + apart - 1 - step) / apart);
  }

  const double total = total_over_cluster(quad.sums, cluster);
  const unsigned line = first_line + threadIdx.x;
  if (blockIdx.x % cluster != 0 || threadIdx.x >= block_lines || line >= x.lines) {
    return;
  }
  if (g.parts > 1) {
    static_cast<double*>(g.partials)[std::size_t{blockIdx.y} * x.lines + line] = total;
  } else {
    piece.c.update(piece.c.data[is_x_b ? line : line * piece.c.pitch], total);
  }
#endif
}

const Operand& matrix_of(const Gemm& g) { return streams_b(g.c) ? g.b : g.a; }

bool can_take(const Gemm& g) {
  const Operand& x = matrix_of(g);
  return std::min(g.c.rows, g.c.columns) == 1 && !x.is_k_major && x.is_aligned() &&
         x.lines % 4 == 0;
}

Blocking blocking(const Gemm& g) {
  const bool is_x_b = streams_b(g.c);
  return {is_x_b ? 1 : block_lines, is_x_b ? block_lines : 1, steps_at_once * threads_along_k,
          resident};
}

unsigned tiles_of(const Gemm& g) { return blocks(matrix_of(g).lines, block_lines); }

/// Clusters pay only up to two blocks for each multiprocessor, and with a whole turn for each
/// block.
unsigned cluster_for(const Gemm& g, const Gpu& gpu) {
  const std::size_t tiles = std::size_t{tiles_of(g)} * g.pieces();
  const auto room = static_cast<unsigned>(2 * gpu.multiprocessors / tiles);
  const unsigned turns = g.part_steps / (steps_at_once * threads_along_k);
  return std::clamp(std::bit_floor(std::min(room, turns)), 1U, largest_cluster);
}

void run(const Gemm& g, const LaunchSite& site) {
  const unsigned cluster = cluster_for(g, site.gpu);
  launch(sgemm_vector, {{tiles_of(g) * cluster, g.pieces()}, threads, 0, cluster}, site, g,
         streams_b(g.c), cluster);
}

/// The regions come from a sweep of random shapes on an H200.
bool is_fastest(const Gemm& g, const Gpu& gpu) {
  const unsigned tiles = tiles_of(g);
  if (g.batches > 1 || tiles > resident * gpu.multiprocessors) {
    return false;
  }
  const Operand& x = matrix_of(g);
  const bool needs_no_cluster = tiles > gpu.multiprocessors;
  const bool stays_in_l2 = g.k <= 6144 && std::size_t{x.lines} * g.k <= 1U << 23U;
  // From memory, clusters keep up only if there are enough blocks and each reads whole cache lines.
  const bool fills_gpu = tiles * cluster_for(g, gpu) >= 7 * gpu.multiprocessors / 4;
  const bool reads_whole_lines = is_multiple(x.data, 128) && x.pitch % block_lines == 0;
  return needs_no_cluster || stays_in_l2 || (fills_gpu && reads_whole_lines);
}

}  // namespace vector

void add_vector(Tilings& tilings) {
  tilings.push_back({.name = "vector",
                     .rung = SgemmRung::widened,
                     .blocking = vector::blocking,
                     .run = vector::run,
                     .widest = 1,
                     .can_take = vector::can_take,
                     .is_fastest = vector::is_fastest,
                     .costed_as = "thin 4x1 by 32"});
}

}  // namespace assay::kernels
