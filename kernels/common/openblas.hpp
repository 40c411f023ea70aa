// OpenBLAS as the CPU's vendor library. Its few calls are typed in place, so no header is needed.
#pragma once

#include "common/vendor_library.hpp"

#include <assay/assay.hpp>

#include <climits>

namespace assay::kernels::openblas {

constexpr int row_major = 101;
constexpr int no_transpose = 111;
constexpr int transpose = 112;

inline VendorLibrary& library() {
  static VendorLibrary instance("libopenblas.so.0");
  return instance;
}

/// Calls a CBLAS function whose parameters have exactly the arguments' types.
template <class Returned = void, class... Arguments>
Returned call(const char* name, Arguments... arguments) {
  return library().function<Returned(Arguments...)>(name)(arguments...);
}

/// Declares `launch` as the baseline `vendor`. `largest` is the most that it passes as an int.
template <class Launch>
void add_baseline(Problem& problem, const char* note, std::size_t largest, Launch launch) {
  // Loading it starts threads, which a GPU run has no use for.
  const bool is_missing = !problem.device().is_gpu && !library().is_installed();
  problem.baseline("vendor", launch)
      .note(note)
      .skip_if(largest > INT_MAX, "OpenBLAS takes 32-bit sizes")
      .skip_if(is_missing, "OpenBLAS is not installed");
}

}  // namespace assay::kernels::openblas
