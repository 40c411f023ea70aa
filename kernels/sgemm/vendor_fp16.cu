// The vendor's BLAS on halves, summing in FP32, as its users call it: the matrices keep their shape
// and layout.
#include "common/blas.cuh"
#include "common/grid.cuh"
#include "common/half.cuh"

#include <assay/problems.hpp>

#include <algorithm>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 512;

struct alignas(8) FourHalves {
  __half2 low;
  __half2 high;
};

__global__ void round_to_halves(const float* __restrict__ in, __half* __restrict__ out,
                                std::size_t count) {
  for (std::size_t i = thread_index(); i < count / 4; i += grid_stride()) {
    const float4 quad = reinterpret_cast<const float4*>(in)[i];
    reinterpret_cast<FourHalves*>(out)[i] = {__floats2half2_rn(quad.x, quad.y),
                                             __floats2half2_rn(quad.z, quad.w)};
  }
  if (const std::size_t i = count / 4 * 4 + thread_index(); i < count) {
    out[i] = __float2half(in[i]);
  }
}

ASSAY_EXTEND(sgemm, p) {
  const problems::Sgemm g(p);
  const auto a = p.scratch<__half>(g.a.size());
  const auto b = p.scratch<__half>(g.b.size());
  const auto convert = [=](Stream stream) {
    round_to_halves<<<grid_for(a.size() / 4, threads), threads, 0, stream>>>(g.a, a, a.size());
    round_to_halves<<<grid_for(b.size() / 4, threads), threads, 0, stream>>>(g.b, b, b.size());
  };
  const auto multiply = [=](Stream stream) {
    blas::multiply_halves(stream, static_cast<int>(g.m), static_cast<int>(g.k),
                          static_cast<int>(g.n), a.data(), b.data(), g.c);
  };
  const auto both = [=](Stream stream) {
    convert(stream);
    multiply(stream);
  };
  const std::size_t largest = std::max({g.m, g.k, g.n});
  const std::string note = blas::note_on(blas::gemm_ex_name);
  blas::add_baseline(p, "vendor-fp16", largest, both)
      .precision(Precision::fp16)
      .note("conversion, then " + note);
  blas::add_baseline(p, "vendor-fp16-compute", largest, multiply)
      .precision(Precision::fp16)
      .prepare(convert)
      .note(note);
}

}  // namespace
}  // namespace assay::kernels
