// The matrix ceilings through HIP: each wave adds up the same small product many times, with no
// memory traffic.
#include "common/half.cuh"
#include "common/mfma.cuh"
#include "common/special_problems.hpp"

namespace assay::kernels {
namespace {

constexpr unsigned threads = 4 * mfma::wave;
constexpr unsigned blocks_per_multiprocessor = 2;
constexpr unsigned depth = 8;
constexpr unsigned chains = 4;  // Independent sums, to cover the instruction's latency.
constexpr unsigned cells = mfma::side * mfma::side;

/// a is 32 rows of 8 steps. b is as many columns for each chain.
__global__ void __launch_bounds__(threads)
    repeat_mfma([[maybe_unused]] const __half* a, [[maybe_unused]] const __half* b,
                [[maybe_unused]] float* out, [[maybe_unused]] unsigned repeats) {
#ifdef ASSAY_CDNA_CODE
#ifdef ASSAY_LANES_WAVE
  using Quad = ushort4;
#else
  using Quad = _Float16 __attribute__((vector_size(8)));
#endif
  const unsigned lane = threadIdx.x % mfma::wave;
  const unsigned quad = lane % mfma::side * 2 + lane / mfma::side;
  const Quad a_steps = reinterpret_cast<const Quad*>(a)[quad];
  Quad b_steps[chains];
  mfma::Sums sums[chains] = {};
#pragma unroll
  for (unsigned chain = 0; chain < chains; ++chain) {
    b_steps[chain] = reinterpret_cast<const Quad*>(b)[chain * mfma::wave + quad];
  }
  for (unsigned repeat = 0; repeat < repeats; ++repeat) {
#pragma unroll
    for (unsigned chain = 0; chain < chains; ++chain) {
      sums[chain] =
          __builtin_amdgcn_mfma_f32_32x32x8f16(a_steps, b_steps[chain], sums[chain], 0, 0, 0);
    }
  }
  float* const mine = out + (blockIdx.x * threads + threadIdx.x) / mfma::wave * chains * cells;
#pragma unroll
  for (unsigned i = 0; i < chains * mfma::sums_per_lane; ++i) {
    const unsigned chain = i / mfma::sums_per_lane;
    const unsigned sum = i % mfma::sums_per_lane;
    mine[chain * cells + mfma::row_of(sum, lane) * mfma::side + lane % mfma::side] =
        sums[chain][sum];
  }
#endif
}

ASSAY_INTERNAL_PROBLEM(_fp16_matrix, p) {
  const auto repeats = static_cast<unsigned>(p.parameter("repeats", {4096}));
  const unsigned grid = blocks_per_multiprocessor * p.device().multiprocessors;
  const auto a = p.input<__half>("a", {mfma::side, depth});
  const auto b = p.input<__half>("b", {chains, mfma::side, depth});
  const auto out = p.output<float>("out", {grid * threads / mfma::wave, chains, cells});
  p.flops(2 * out.size() * depth * repeats);
  p.expect(out, [=](std::size_t i) {
     const std::size_t row = i % cells / mfma::side;
     const std::size_t column = i / cells % chains * mfma::side + i % mfma::side;
     double sum = 0;
     for (std::size_t step = 0; step < depth; ++step) {
       sum += a.host(row * depth + step) * b.host(column * depth + step);
     }
     return repeats * sum;
   }).terms(depth);
  p.variant("mfma",
            [=](Stream stream) { repeat_mfma<<<grid, threads, 0, stream>>>(a, b, out, repeats); })
      .precision(Precision::fp16)
      .skip_if(std::string_view(p.device().architecture) == "gfx950",
               "the peak of gfx950 takes an instruction that is not measured yet")
      .skip_if(!mfma::is_cdna(p), "through HIP it is measured only on AMD's CDNA");
}

void declare_unmeasured(Problem& p) {
  const auto out = p.output<float>("out", 1);
  p.expect(out, [](std::size_t) { return 0; });
  p.variant("mfma", [](Stream) {}).skip_if(true, "it is not measured through HIP yet");
}

ASSAY_INTERNAL_PROBLEM(_tf32_matrix, p) { declare_unmeasured(p); }

ASSAY_INTERNAL_PROBLEM(_bf16_matrix, p) { declare_unmeasured(p); }

}  // namespace
}  // namespace assay::kernels
