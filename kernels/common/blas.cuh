// The GPU vendor's BLAS, on row-major matrices. It is column-major, so a product is asked for
// transposed: c' = b' a'.
#pragma once

#include <assay/assay.hpp>

#if defined(__HIP_PLATFORM_AMD__) || defined(ASSAY_LANES_WAVE)
#include "common/rocblas.cuh"
#else
#include "common/cublas.cuh"
#endif

#include <climits>
#include <string>

namespace assay::kernels::blas {

/// Declares a baseline that is skipped where the library cannot run. `largest` is the most that it
/// passes as an int.
template <class Launch>
Variant add_baseline(Problem& problem, const char* name, std::size_t largest, Launch launch) {
  Variant variant =
      problem.baseline(name, launch)
          .skip_if(largest > INT_MAX, std::string(library_name) + " takes 32-bit sizes");
#ifdef ASSAY_LANES_WAVE
  return variant.skip_if(true, "the lane model does not model the vendor's BLAS");
#else
  return variant.skip_if(problem.device().is_gpu && !library().is_installed(),
                         std::string(library_name) + " is not installed");
#endif
}

/// The name of a call, for a note. The lane model speaks for no one vendor.
inline std::string note_on([[maybe_unused]] const char* call) {
#ifdef ASSAY_LANES_WAVE
  return "the vendor's BLAS";
#else
  return call;
#endif
}

}  // namespace assay::kernels::blas
