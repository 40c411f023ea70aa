// The FP32 and FP64 ceilings: eight independent chains of FMAs in each thread, unrolled until the
// loop costs nothing.
#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 256;
constexpr unsigned chains = 8;
constexpr unsigned unrolled_steps = 64;

/// As an argument, the factor is a constant operand. With three register operands, FP64 loses 7%.
template <class T>
__global__ void __launch_bounds__(threads)
    fma_chains(const T* in, T factor, const T* terms, T* out, unsigned steps) {
  const T addend = terms[1];
  T values[chains];
#pragma unroll
  for (unsigned chain = 0; chain < chains; ++chain) {
    values[chain] = in[thread_index() + chain * grid_stride()];
  }
#pragma unroll 1
  for (unsigned done = 0; done < steps; done += unrolled_steps) {
#pragma unroll
    for (unsigned i = 0; i < unrolled_steps * chains; ++i) {
      values[i % chains] = fma(values[i % chains], factor, addend);
    }
  }
#pragma unroll
  for (unsigned chain = 0; chain < chains; ++chain) {
    out[thread_index() + chain * grid_stride()] = values[chain];
  }
}

template <class T>
void add_chains(Problem& p) {
  const auto steps = static_cast<unsigned>(p.dim("steps"));
  const auto in = p.buffer<T>("in");
  const auto terms = p.buffer<T>("terms");
  const auto out = p.buffer<T>("out");
  p.require(steps % unrolled_steps == 0, "the steps must be a multiple of 64");
  p.baseline("fma", [=](Stream stream) {
    fma_chains<T>
        <<<blocks(in.size() / chains, threads), threads, 0, stream>>>(in, 1, terms, out, steps);
  });
}

ASSAY_EXTEND(_fp32, p) { add_chains<float>(p); }

ASSAY_EXTEND(_fp64, p) { add_chains<double>(p); }

}  // namespace
}  // namespace assay::kernels
