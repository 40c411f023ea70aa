#include "sgemm/library/packed.cuh"

namespace assay::kernels {
namespace {

constexpr unsigned pack_threads = 256;
constexpr unsigned octets_per_thread = 2;

/// One operand's share of the grid.
struct PackJob {
  PackJob(const Operand& operand, const PackedOperand& packed)
      : from(operand),
        to(packed),
        lines_per_block(operand.is_k_major ? 8 : 16),
        line_groups(blocks(operand.lines, lines_per_block)),
        step_groups(blocks(packed.length / Octet::size,
                           pack_threads / lines_per_block * octets_per_thread)) {}

  Operand from;
  PackedOperand to;
  unsigned lines_per_block;
  unsigned line_groups;
  unsigned step_groups;

  [[nodiscard]] ASSAY_HOST_DEVICE unsigned grid() const { return line_groups * step_groups; }
};

__device__ void pack_block(const PackJob& job, unsigned block, unsigned k) {
  const LineShare share(job.from, job.lines_per_block);
  // Consecutive blocks follow the stored rows.
  const unsigned line_group =
      job.from.is_k_major ? block / job.step_groups : block % job.line_groups;
  const unsigned step_group =
      job.from.is_k_major ? block % job.step_groups : block / job.line_groups;
  const unsigned line = line_group * job.lines_per_block + share.line;
  if (line >= job.from.lines) {
    return;
  }
  const auto first_step = [&](unsigned turn) {
    return ((step_group * octets_per_thread + turn) * share.threads_per_line + share.rank) *
           Octet::size;
  };
  Octet octets[octets_per_thread];
#pragma unroll
  for (unsigned turn = 0; turn < octets_per_thread; ++turn) {
    octets[turn] = read_octet(job.from, line, first_step(turn), k);
  }
  auto* const out = reinterpret_cast<uint4*>(job.to.data + std::size_t{line} * job.to.length);
#pragma unroll
  for (unsigned turn = 0; turn < octets_per_thread; ++turn) {
    if (first_step(turn) < job.to.length) {
      out[first_step(turn) / Octet::size] = take_halves(octets[turn]);
    }
  }
}

__global__ void __launch_bounds__(pack_threads) pack_operands(PackJob a, PackJob b, unsigned k) {
  if (blockIdx.x < a.grid()) {
    pack_block(a, blockIdx.x, k);
  } else {
    pack_block(b, blockIdx.x - a.grid(), k);
  }
}

}  // namespace

void pack_halves(const Gemm& g, const PackedPair& packed, Stream stream) {
  const PackJob a(g.a, packed.a);
  const PackJob b(g.b, packed.b);
  pack_operands<<<a.grid() + b.grid(), pack_threads, 0, stream>>>(a, b, g.k);
  check_launch();
}

}  // namespace assay::kernels
