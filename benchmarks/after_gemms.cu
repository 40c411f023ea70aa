// Does a kernel read the same straight after sustained matrix products as it does alone?
//   assay bench benchmarks/after_gemms.cu -- -lcublas
// With --load sustained, Assay does not wait for the clock, which shows what there is to recover
// from.
#include <assay/assay.hpp>

#include <cublas_v2.h>
#include <cuda_fp16.h>

#include <cmath>

namespace {

constexpr int depth = 10;
constexpr int side = 8192;
constexpr int products = 300;

__device__ double roots_of(double value) {
  for (int step = 0; step < depth; ++step) {
    value = sqrt(value);
  }
  return value;
}

__global__ void roots(const double* in, double* out, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) {
    out[i] = roots_of(in[i]);
  }
}

void require(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(cublasGetStatusString(status));
  }
}

void heat(assay::Stream stream, const __half* matrix, float* product) {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) {
    require(cublasCreate(&handle));
  }
  require(cublasSetStream(handle, stream));
  const float one = 1;
  const float zero = 0;
  for (int count = 0; count < products; ++count) {
    require(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, matrix,
                         CUDA_R_16F, side, matrix, CUDA_R_16F, side, &zero, product, CUDA_R_32F,
                         side, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  }
}

ASSAY_PROBLEM(roots, p) {
  const auto n = p.parameter("n", {100'000'000});
  const auto in = p.input<double>("in", n).uniform(0.5, 1e8);
  const auto out = p.output<double>("out", n);
  const auto matrix = p.input<__half>("matrix", {side, side});  // Random: zeros draw less power.
  const auto product = p.scratch<float>({side, side});
  p.bytes(2 * n * sizeof(double));
  p.expect_baseline(out);

  const auto launch = [=](assay::Stream s) { roots<<<assay::blocks(n), 256, 0, s>>>(in, out, n); };
  p.baseline("alone", launch).precision(assay::Precision::fp64).prepare([](assay::Stream) {});
  p.variant("after-gemms", launch).precision(assay::Precision::fp64).prepare([=](assay::Stream s) {
    heat(s, matrix, product);
  });
}

}  // namespace
