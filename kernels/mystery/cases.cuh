#pragma once

#include "mystery/answers.hpp"

#include <assay/assay.hpp>

namespace assay::kernels::mystery {

constexpr unsigned threads = 256;
constexpr unsigned quads = words / 4;

using Launcher = void (*)(const Word* in, Word* out, Stream stream);

/// Adds a case's variants if it is the one being declared. `fixed` is null where nothing is wasted.
inline void add_case(Problem& problem, std::size_t number, Launcher planted, Launcher fixed) {
  if (problem.dim("case") != number) {
    return;
  }
  const auto in = problem.buffer<Word>("in");
  const auto out = problem.buffer<Word>("out");
  problem.baseline("planted", [=](Stream stream) { planted(in, out, stream); });
  problem.variant("fixed", [=](Stream stream) { fixed(in, out, stream); })
      .skip_if(fixed == nullptr, "there is nothing to remove");
}

/// A launcher for a kernel that takes the two buffers as arrays of any type.
template <auto kernel, unsigned grid, class In = uint4, class Out = In>
void launch(const Word* in, Word* out, Stream stream) {
  kernel<<<grid, threads, 0, stream>>>(reinterpret_cast<const In*>(in),
                                       reinterpret_cast<Out*>(out));
}

__device__ inline unsigned thread_number() { return blockIdx.x * threads + threadIdx.x; }

__device__ inline uint4 add(uint4 a, uint4 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w};
}

__device__ inline uint4 plus_one(uint4 quad) { return add(quad, {1, 1, 1, 1}); }

}  // namespace assay::kernels::mystery
