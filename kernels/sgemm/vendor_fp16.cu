// cuBLAS on halves, summing in FP32, as its users call it: the matrices keep their shape and
// layout.
#include "common/cublas.cuh"
#include "common/grid.cuh"

#include <assay/problems.hpp>

#include <cuda_fp16.h>
#include <algorithm>
#include <climits>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 512;

// cublasGemmEx is overloaded in C++, so its type is spelled out.
using GemmEx = cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                              const void*, const void*, cudaDataType, int, const void*,
                              cudaDataType, int, const void*, void*, cudaDataType, int,
                              cublasComputeType_t, cublasGemmAlgo_t);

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
    const float one = 1;
    const float zero = 0;
    const auto n = static_cast<int>(g.n);
    const auto k = static_cast<int>(g.k);
    cublas::call<GemmEx>("cublasGemmEx", stream, CUBLAS_OP_N, CUBLAS_OP_N, n, static_cast<int>(g.m),
                         k, &one, b.data(), CUDA_R_16F, n, a.data(), CUDA_R_16F, k, &zero,
                         g.c.data(), CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
  };
  const auto both = [=](Stream stream) {
    convert(stream);
    multiply(stream);
  };
  for (Variant variant :
       {cublas::add_baseline(p, "vendor-fp16", both).note("conversion, then cublasGemmEx"),
        cublas::add_baseline(p, "vendor-fp16-compute", multiply)
            .prepare(convert)
            .note("cublasGemmEx")}) {
    variant.precision(Precision::fp16)
        .skip_if(std::max({g.m, g.k, g.n}) > INT_MAX, "cuBLAS takes 32-bit sizes");
  }
}

}  // namespace
}  // namespace assay::kernels
