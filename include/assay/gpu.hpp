// The few names that let one kernel file compile under nvcc, hipcc and a plain C++ compiler.
#pragma once

#include <cstddef>
#include <stdexcept>

// ASSAY_GPU(MemcpyAsync) is cudaMemcpyAsync or hipMemcpyAsync, and so for any name that they share.
#if defined(__HIPCC__) || defined(__HIP__) || defined(ASSAY_HIP)
#define ASSAY_GPU(name) hip##name
#else
#define ASSAY_GPU(name) cuda##name
#endif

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

#if defined(__CUDACC__) || defined(__HIPCC__) || defined(__HIP__)
using Stream = ASSAY_GPU(Stream_t);

/// Throws if a runtime call failed. Inside a variant, that fails the variant's row.
inline void check(ASSAY_GPU(Error_t) status) {
  if (status != ASSAY_GPU(Success)) {
    throw std::runtime_error(ASSAY_GPU(GetErrorString)(status));
  }
}
inline void check_launch() { check(ASSAY_GPU(GetLastError)()); }
inline void forget_launch_error() { static_cast<void>(ASSAY_GPU(GetLastError)()); }

#if defined(__HIP_PLATFORM_NVIDIA__) && !defined(ASSAY_LANES_WAVE)
/// For CUDA's own libraries, which HIP code may call there.
inline void check(cudaError_t status) { check(hipCUDAErrorTohipError(status)); }
#endif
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
