// The few names that let one kernel file compile under nvcc, hipcc and a plain C++ compiler.
#pragma once

#include <cstddef>
#include <stdexcept>

#if defined(__HIPCC__) || defined(__HIP__)
#include <hip/hip_runtime.h>
#elif defined(__CUDACC__)
#include <cuda_runtime.h>
#else
struct CUstream_st;
#endif

#if defined(__CUDACC__) || defined(__HIPCC__) || defined(__HIP__)
#define ASSAY_HOST_DEVICE __host__ __device__
#else
#define ASSAY_HOST_DEVICE
#endif

namespace assay {

#if defined(__HIPCC__) || defined(__HIP__)
using Stream = hipStream_t;

/// Throws if a runtime call failed. Inside a variant, that fails the variant's row.
inline void check(hipError_t status) {
  if (status != hipSuccess) {
    throw std::runtime_error(hipGetErrorString(status));
  }
}
inline void check_launch() { check(hipGetLastError()); }
inline void forget_launch_error() { static_cast<void>(hipGetLastError()); }
#elif defined(__CUDACC__)
using Stream = cudaStream_t;

/// Throws if a runtime call failed. Inside a variant, that fails the variant's row.
inline void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}
inline void check_launch() { check(cudaGetLastError()); }
inline void forget_launch_error() { static_cast<void>(cudaGetLastError()); }
#else
using Stream = CUstream_st*;

// A host compiler launches no kernel, so it has no launch status to read.
inline void check_launch() {}
inline void forget_launch_error() {}
#endif

ASSAY_HOST_DEVICE constexpr std::size_t ceil_div(std::size_t count, std::size_t group) {
  return (count + group - 1) / group;
}

/// Blocks of `threads` that cover `count` items; at least one, since an empty grid is an error.
constexpr unsigned blocks(std::size_t count, std::size_t threads = 256) {
  return count == 0 ? 1U : static_cast<unsigned>(ceil_div(count, threads));
}

}  // namespace assay
