#pragma once

#include "common/vendor_library.hpp"

#include <assay/assay.hpp>

#include <cublas_v2.h>

#include <string>

/// Calls a cuBLAS function on `stream`, with the handle as its first argument.
#define ASSAY_CUBLAS(name, stream, ...) \
  ::assay::kernels::cublas::call<decltype(name)>(#name, stream, __VA_ARGS__)

namespace assay::kernels::cublas {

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

/// Declares a baseline that is skipped where cuBLAS is not installed.
template <class Launch>
Variant add_baseline(Problem& problem, const char* name, Launch launch) {
  return problem.baseline(name, launch)
      .skip_if(problem.device().is_gpu && !library().is_installed(), "cuBLAS is not installed");
}

}  // namespace assay::kernels::cublas
