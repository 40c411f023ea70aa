#include "sgemm/library/split.cuh"

namespace assay::kernels {
namespace {

constexpr unsigned split_threads = 512;

// Lines in a group. Where lines are adjacent, 16 of them make a read of 64 bytes.
constexpr unsigned k_major_lines = 4;
constexpr unsigned max_lines = 16;

// A line's largest element is scaled into [2^14, 2^15), just under FP16's largest.
constexpr int top_exponent = 14;
constexpr float large = 0x1p5F;
constexpr float tiny = 0x1p-3F;
constexpr std::int64_t large_per_tiny = 16;

constexpr unsigned infinity_bits = 0x7F800000;

struct SplitJob {
  Operand from;
  PackedOperand to;
  SplitOperand notes;
};

/// Combines a value over the lanes of a warp that share a line, and says whether this lane has the
/// result.
template <class T, class Combine>
__device__ bool combine_in_warp(T& value, const SplitJob& job, Combine combine) {
  const unsigned lines_in_warp = job.from.is_k_major ? 1 : job.notes.lines_per_group;
  for (unsigned distance = 16; distance >= lines_in_warp; distance /= 2) {
    value = combine(value, __shfl_xor_sync(0xFFFFFFFFU, value, static_cast<int>(distance)));
  }
  return threadIdx.x % 32 < lines_in_warp;
}

/// 2^exponent as two factors.
__device__ float2 power_of_two(int exponent) {
  const auto factor = [](int half) { return __int_as_float((half + 127) << 23); };
  return make_float2(factor(exponent / 2), factor(exponent - exponent / 2));
}

struct LineTotals {
  unsigned largest_bits;  ///< Magnitudes order as their bits do, with NaN above infinity.
  int large_count;
  int tiny_count;
};

__device__ LineQuality quality_of(const LineTotals& line) {
  if (line.largest_bits >= infinity_bits) {
    return {.margin = INT_MIN};
  }
  if (line.largest_bits == 0) {  // All its products are exact zeros.
    return {};
  }
  const std::int64_t margin = line.large_count - large_per_tiny * line.tiny_count;
  return {margin > INT_MIN ? static_cast<int>(margin) : INT_MIN, line.tiny_count > 0 ? 1 : 0};
}

/// One block takes whole lines, so that it can find their largest elements and read them again
/// from the cache.
__device__ void split_group(const SplitJob& job, unsigned group, unsigned k, LineTotals* totals) {
  const LineShare share(job.from, job.notes.lines_per_group);
  const unsigned line = group * job.notes.lines_per_group + share.line;
  const unsigned octets = line < job.from.lines ? job.to.length / 2 / Octet::size : 0;
  LineTotals& mine = totals[share.line];

  unsigned largest = 0;
#pragma unroll 2
  for (unsigned index = share.rank; index < octets; index += share.threads_per_line) {
    const Octet octet = read_octet(job.from, line, index * Octet::size, k);
#pragma unroll
    for (const float value : octet.at) {
      largest = max(largest, __float_as_uint(value) & 0x7FFFFFFFU);
    }
  }
  if (combine_in_warp(largest, job, [](unsigned x, unsigned y) { return max(x, y); })) {
    atomicMax(&mine.largest_bits, largest);
  }
  __syncthreads();

  largest = mine.largest_bits;
  const int exponent = largest == 0 || largest >= infinity_bits
                           ? 0
                           : ilogbf(__uint_as_float(largest)) - top_exponent;
  const float2 scale = power_of_two(-exponent);
  auto* const out = reinterpret_cast<uint4*>(job.to.data + std::size_t{line} * job.to.length);
  int large_count = 0;
  int tiny_count = 0;
  // Backwards: what was read last is the likeliest to be in the cache still.
#pragma unroll 2
  for (unsigned turn = share.rank; turn < octets; turn += share.threads_per_line) {
    const unsigned index = octets - 1 - turn;
    Octet octet = read_octet(job.from, line, index * Octet::size, k);
#pragma unroll
    for (float& value : octet.at) {
      const bool is_zero = value == 0;
      value = value * scale.x * scale.y;
      large_count += fabsf(value) >= large ? 1 : 0;
      tiny_count += fabsf(value) < tiny && !is_zero ? 1 : 0;
    }
    constexpr unsigned per_part = split_steps / Octet::size;
    uint4* const high = out + index / per_part * 2 * per_part + index % per_part;
    high[0] = take_halves(octet);
    high[per_part] = take_halves(octet);
  }
  const auto add = [](int x, int y) { return x + y; };
  combine_in_warp(large_count, job, add);
  if (combine_in_warp(tiny_count, job, add)) {
    atomicAdd(&mine.large_count, large_count);
    atomicAdd(&mine.tiny_count, tiny_count);
  }
  if (share.rank == 0 && line < job.from.lines) {
    job.notes.unscale[line] = power_of_two(exponent);
  }
  __syncthreads();

  if (threadIdx.x == 0) {
    LineQuality quality;
    for (unsigned other = 0; other < job.notes.lines_per_group; ++other) {
      quality.merge(quality_of(totals[other]));
    }
    job.notes.qualities[group] = quality;
  }
}

__global__ void __launch_bounds__(split_threads)
    split_lines(SplitJob first, SplitJob second, unsigned k) {
  __shared__ LineTotals totals[max_lines];
  if (threadIdx.x < max_lines) {
    totals[threadIdx.x] = {};
  }
  __syncthreads();
  if (blockIdx.x < first.notes.groups) {
    split_group(first, blockIdx.x, k, totals);
  } else {
    split_group(second, blockIdx.x - first.notes.groups, k, totals);
  }
}

}  // namespace

SplitWorkspace::SplitWorkspace(const Gemm& g, void* workspace) {
  Carver carver(workspace);
  falls_back = carver.take<int>(1);
  packed = carver.take_operands(g, 2);
  const auto notes_for = [&](const Operand& operand) {
    const unsigned lines_per_group = operand.is_k_major ? k_major_lines : max_lines;
    const unsigned groups = blocks(operand.lines, lines_per_group);
    auto* unscale = carver.take<float2>(operand.lines);
    return SplitOperand{unscale, carver.take<LineQuality>(groups), lines_per_group, groups};
  };
  a = notes_for(g.a);
  b = notes_for(g.b);
  bytes = carver.bytes();
}

void split_operands(const Gemm& g, const SplitWorkspace& workspace, Stream stream) {
  // b first: it is usually the one with the larger, slower groups.
  split_lines<<<workspace.a.groups + workspace.b.groups, split_threads, 0, stream>>>(
      {g.b, workspace.packed.b, workspace.b}, {g.a, workspace.packed.a, workspace.a}, g.k);
  check_launch();
}

}  // namespace assay::kernels
