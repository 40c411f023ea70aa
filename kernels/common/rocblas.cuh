// rocBLAS's few calls are typed in place, so that a build needs none of its headers.
#pragma once

#include "common/vendor_library.hpp"

#include <assay/gpu.hpp>

#include <cstdint>

namespace assay::kernels::blas {

constexpr const char* library_name = "rocBLAS";
constexpr const char* sgemm_name = "rocblas_sgemm";
constexpr const char* sgeam_name = "rocblas_sgeam";
constexpr const char* gemm_ex_name = "rocblas_gemm_ex";

constexpr int as_stored = 111;
constexpr int transposed = 112;
constexpr int real_half = 150;
constexpr int real_float = 151;

inline VendorLibrary& library() {
  static VendorLibrary instance("librocblas.so");
  return instance;
}

/// Calls a function whose parameters have exactly the arguments' types.
template <class... Arguments>
void call_plainly(const char* name, Arguments... arguments) {
  if (const int status = library().function<int(Arguments...)>(name)(arguments...); status != 0) {
    throw std::runtime_error(
        library().function<const char*(int)>("rocblas_status_to_string")(status));
  }
}

inline void* handle_on(Stream stream) {
  static void* handle = nullptr;
  if (handle == nullptr) {
    call_plainly("rocblas_create_handle", &handle);
  }
  call_plainly("rocblas_set_stream", handle, stream);
  return handle;
}

inline void multiply(Stream stream, int m, int k, int n, const float* a, const float* b, float* c) {
  const float one = 1;
  const float zero = 0;
  call_plainly(sgemm_name, handle_on(stream), as_stored, as_stored, n, m, k, &one, b, n, a, k,
               &zero, c, n);
}

inline void multiply_halves(Stream stream, int m, int k, int n, const void* a, const void* b,
                            float* c) {
  const float one = 1;
  const float zero = 0;
  constexpr int standard_algorithm = 0;
  constexpr std::int32_t any_solution = 0;
  constexpr std::uint32_t no_flags = 0;
  call_plainly(gemm_ex_name, handle_on(stream), as_stored, as_stored, n, m, k, &one, b, real_half,
               n, a, real_half, k, &zero, c, real_float, n, c, real_float, n, real_float,
               standard_algorithm, any_solution, no_flags);
}

inline void transpose(Stream stream, int rows, int columns, const float* in, float* out) {
  const float one = 1;
  const float zero = 0;
  call_plainly(sgeam_name, handle_on(stream), transposed, as_stored, rows, columns, &one, in,
               columns, &zero, out, rows, out, rows);
}

}  // namespace assay::kernels::blas
