#include "sgemm/library/hopper.cuh"
#include "sgemm/library/split.cuh"

#include <algorithm>
#include <bit>
#include <cmath>

namespace assay::kernels {
// Named: in code for other architectures much of it is unused, which would be a warning.
namespace splitting {

constexpr unsigned threads = 256;
constexpr unsigned octets_per_thread = 4;
constexpr unsigned least_threads_per_line = 4;

// Where lines are adjacent, a warp takes 8 of them, which makes reads of 32 bytes and writes of 64.
constexpr unsigned adjacent_lines = 8;

// A line's largest element is scaled into [2^14, 2^15), just under FP16's largest.
constexpr int top_exponent = 14;
constexpr float tiny = 0x1p-14F;
constexpr float needed_for_each_tiny = 64;

constexpr unsigned infinity_bits = 0x7F800000;

/// One operand's share of the grid. Each element is read once, and stays in a register until its
/// line's scale is known. If lines are adjacent and long, the blocks of a cluster share them.
struct Job {
  Job(const Operand& operand, const PackedOperand& packed, LineNote* its_notes)
      : to(packed), notes(its_notes) {
    const unsigned wanted = blocks(packed.length / 2, octets_per_thread * Octet::size);
    threads_per_line = std::clamp(std::bit_ceil(wanted), least_threads_per_line,
                                  operand.is_k_major ? threads : threads / adjacent_lines);
    blocks_per_line = blocks(wanted, threads_per_line);
    grid = blocks(operand.lines, threads / threads_per_line) * blocks_per_line;
  }

  PackedOperand to;
  LineNote* notes;
  unsigned threads_per_line;  ///< In one block.
  unsigned blocks_per_line;
  unsigned grid;
};

struct LineTotals {
  unsigned largest_bits;  ///< Magnitudes order as their bits do, with NaN above infinity.
  unsigned tiny_count;
};

#ifdef ASSAY_HOPPER_CODE
/// One thread's share of a line.
class LineSplitter {
 public:
  __device__ LineSplitter(const Job& job, bool is_k_major, unsigned block, LineTotals* totals)
      : job_(job), is_k_major_(is_k_major) {
    const unsigned count = job.threads_per_line;
    const unsigned place = is_k_major ? threadIdx.x / count
                                      : threadIdx.x / (adjacent_lines * count) * adjacent_lines +
                                            threadIdx.x % adjacent_lines;
    const unsigned rank = (is_k_major ? threadIdx.x : threadIdx.x / adjacent_lines) % count;
    line_ = block / job.blocks_per_line * (threads / count) + place;
    first_octet_ = block % job.blocks_per_line * octets_per_thread * count + rank;
    totals_ = totals + place;
  }

  __device__ void read(const Operand& from, unsigned k) {
#pragma unroll
    for (unsigned turn = 0; turn < octets_per_thread; ++turn) {
      octets_[turn] =
          read_octet(from, line_, octet_of(turn) * Octet::size, line_ < from.lines ? k : 0);
    }
  }

  /// For the whole block, or cluster.
  __device__ void scale() {
    unsigned largest = 0;
    for_each_value([&](float value) { largest = max(largest, __float_as_uint(fabsf(value))); });
    if (combine_in_warp(largest, [](unsigned x, unsigned y) { return max(x, y); })) {
      atomicMax(&totals_->largest_bits, largest);
    }
    sync();
    for (unsigned block = 0; block < job_.blocks_per_line; ++block) {
      largest = max(largest, totals_in(block)->largest_bits);
    }
    const bool is_scaled = largest != 0 && largest < infinity_bits;
    const int exponent = is_scaled ? ilogbf(__uint_as_float(largest)) - top_exponent : 0;
    const float2 factors = power_of_two(-exponent);
    unsigned tiny_count = 0;
    for_each_value([&](float& value) {
      const bool is_zero = value == 0;
      value = value * factors.x * factors.y;
      tiny_count += fabsf(value) < tiny && !is_zero ? 1 : 0;
    });
    if (tiny_count > 0) {
      atomicAdd(&totals_in(0)->tiny_count, tiny_count);
    }
    sync();
    note_.unscale = power_of_two(exponent);
    note_.needed = needed_for_each_tiny * static_cast<float>(totals_->tiny_count);
    if (!is_scaled) {
      note_.needed = largest == 0 ? -INFINITY : INFINITY;
    }
  }

  __device__ void write(unsigned piece) {
    if (line_ >= job_.to.lines) {
      return;
    }
    if (first_octet_ == 0) {
      job_.notes[std::size_t{piece} * job_.to.lines + line_] = note_;
    }
    constexpr unsigned per_part = split_steps / Octet::size;
    auto* const out = reinterpret_cast<uint4*>(job_.to.line(piece, line_));
#pragma unroll
    for (unsigned turn = 0; turn < octets_per_thread; ++turn) {
      const unsigned index = octet_of(turn);
      if (index * Octet::size < job_.to.length / 2) {
        uint4* const high = out + index / per_part * 2 * per_part + index % per_part;
        high[0] = take_halves(octets_[turn]);
#pragma unroll
        for (float& rest : octets_[turn].at) {
          rest *= low_part_factor;
        }
        high[per_part] = take_halves(octets_[turn]);
      }
    }
  }

 private:
  /// 2^exponent as two factors.
  __device__ static float2 power_of_two(int exponent) {
    const auto factor = [](int half) { return __int_as_float((half + 127) << 23); };
    return make_float2(factor(exponent / 2), factor(exponent - exponent / 2));
  }

  [[nodiscard]] __device__ unsigned octet_of(unsigned turn) const {
    return first_octet_ + turn * job_.threads_per_line;
  }

  template <class Visit>
  __device__ void for_each_value(Visit visit) {
#pragma unroll
    for (unsigned i = 0; i < octets_per_thread * Octet::size; ++i) {
      visit(octets_[i / Octet::size].at[i % Octet::size]);
    }
  }

  /// Over the lanes of a warp that share a line. Says whether this lane is the first of them.
  template <class Combine>
  __device__ bool combine_in_warp(unsigned& value, Combine combine) const {
    const unsigned nearest = is_k_major_ ? 1 : adjacent_lines;
    const unsigned span = is_k_major_ ? min(job_.threads_per_line, 32U) : 32;
    for (unsigned distance = nearest; distance < span; distance *= 2) {
      value = combine(value, __shfl_xor_sync(0xFFFFFFFFU, value, static_cast<int>(distance)));
    }
    return threadIdx.x % span < nearest;
  }

  __device__ void sync() const {
    if (job_.blocks_per_line > 1) {
      hopper::cluster_sync();
    } else {
      __syncthreads();
    }
  }

  [[nodiscard]] __device__ LineTotals* totals_in(unsigned block) const {
    return job_.blocks_per_line > 1 ? hopper::in_block(totals_, block) : totals_;
  }

  const Job& job_;
  bool is_k_major_;
  unsigned line_;
  unsigned first_octet_;
  LineTotals* totals_;
  Octet octets_[octets_per_thread];
  LineNote note_{};
};
#endif

/// `fell_back` is cleared, unless it is null.
__global__ void __launch_bounds__(threads, 4)
    split_lines(const __grid_constant__ Job a, const __grid_constant__ Job b, const Gemm g,
                int* fell_back) {
#ifdef ASSAY_HOPPER_CODE
  __shared__ LineTotals totals[threads / least_threads_per_line];
  if (threadIdx.x < threads / least_threads_per_line) {
    totals[threadIdx.x] = {};
  }
  __syncthreads();
  const bool is_b = blockIdx.x < b.grid;
  const Piece piece = g.piece(blockIdx.y);
  const Operand from = is_b ? piece.b : piece.a;
  LineSplitter splitter(is_b ? b : a, from.is_k_major, is_b ? blockIdx.x : blockIdx.x - b.grid,
                        totals);
  wait_for_earlier_kernel();
  if (fell_back != nullptr && blockIdx.x == 0 && blockIdx.y == 0 && threadIdx.x == 0) {
    *fell_back = 0;
  }
  splitter.read(from, piece.k);
  splitter.scale();
  splitter.write(blockIdx.y);
#endif
}

}  // namespace splitting

SplitWorkspace::SplitWorkspace(const Gemm& g, void* workspace) {
  Carver carver(workspace);
  const std::size_t pieces = g.pieces();
  fell_back = carver.take<int>(1);
  fallback_flags = carver.take<bool>(pieces * blocks(g.c.rows, fallback_rows) *
                                     blocks(g.c.columns, fallback_columns));
  packed = carver.take_operands(g, 2);
  a_notes = carver.take<LineNote>(pieces * g.a.lines);
  b_notes = carver.take<LineNote>(pieces * g.b.lines);
  bytes = carver.bytes();
}

void split_operands(const Gemm& g, const SplitWorkspace& workspace, const LaunchSite& site) {
  using namespace splitting;
  Job a(g.a, workspace.packed.a, workspace.a_notes);
  Job b(g.b, workspace.packed.b, workspace.b_notes);
  // No cluster may have blocks of both operands.
  const unsigned cluster = std::max(a.blocks_per_line, b.blocks_per_line);
  a.grid = blocks(a.grid, cluster) * cluster;
  b.grid = blocks(b.grid, cluster) * cluster;
  launch(split_lines, {{a.grid + b.grid, g.pieces()}, threads, 0, cluster}, site, a, b, g,
         site.is_first ? workspace.fell_back : nullptr);
}

}  // namespace assay::kernels
