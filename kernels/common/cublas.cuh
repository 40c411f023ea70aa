#pragma once

#include "common/vendor_library.hpp"

#include <assay/gpu.hpp>

#include <cublas_v2.h>

#include <string>

namespace assay::kernels::blas {

constexpr const char* library_name = "cuBLAS";
constexpr const char* sgemm_name = "cublasSgemm";
constexpr const char* sgeam_name = "cublasSgeam";
constexpr const char* gemm_ex_name = "cublasGemmEx";

inline VendorLibrary& library() {
  static VendorLibrary instance("libcublas.so." + std::to_string(CUBLAS_VER_MAJOR));
  return instance;
}

inline void require(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error(
        library().function<decltype(cublasGetStatusString)>("cublasGetStatusString")(status));
  }
}

inline cublasHandle_t handle_on(Stream stream) {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) {
    require(library().function<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle));
  }
  require(library().function<decltype(cublasSetStream_v2)>("cublasSetStream_v2")(handle, stream));
  return handle;
}

template <class Function, class... Arguments>
void call(const char* name, Stream stream, Arguments... arguments) {
  require(library().function<Function>(name)(handle_on(stream), arguments...));
}

inline void multiply(Stream stream, int m, int k, int n, const float* a, const float* b, float* c) {
  const float one = 1;
  const float zero = 0;
  call<decltype(cublasSgemm_v2)>("cublasSgemm_v2", stream, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one,
                                 b, n, a, k, &zero, c, n);
}

inline void multiply_halves(Stream stream, int m, int k, int n, const void* a, const void* b,
                            float* c) {
  // It is overloaded in C++, so its type is spelled out.
  using GemmEx =
      cublasStatus_t(cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int,
                     const void*, const void*, cudaDataType, int, const void*, cudaDataType, int,
                     const void*, void*, cudaDataType, int, cublasComputeType_t, cublasGemmAlgo_t);
  const float one = 1;
  const float zero = 0;
  call<GemmEx>(gemm_ex_name, stream, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k, &one, b, CUDA_R_16F, n, a,
               CUDA_R_16F, k, &zero, c, CUDA_R_32F, n, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
}

inline void transpose(Stream stream, int rows, int columns, const float* in, float* out) {
  const float one = 1;
  const float zero = 0;
  call<decltype(cublasSgeam)>(sgeam_name, stream, CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, &one, in,
                              columns, &zero, out, rows, out, rows);
}

}  // namespace assay::kernels::blas
