// AMD's matrix instructions, which the CDNA architectures have.
#pragma once

#include <assay/assay.hpp>

#include <string_view>

// Kernels that use them are empty in code for any other architecture.
#if defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
#define ASSAY_CDNA_CODE
#endif

namespace assay::kernels::mfma {

constexpr unsigned wave = 64;
constexpr unsigned side = 32;

/// A lane holds one column of a 32 x 32 result, in four runs of four rows.
constexpr unsigned sums_per_lane = side * side / wave;

__device__ inline unsigned row_of(unsigned sum, unsigned lane) {
  return sum / 4 * 8 + lane / side * 4 + sum % 4;
}

#ifdef ASSAY_CDNA_CODE
using Sums = float __attribute__((vector_size(sums_per_lane * sizeof(float))));
#endif

inline bool is_cdna(const Problem& problem) {
  const std::string_view name = problem.device().architecture;
  return name == "gfx908" || name == "gfx90a" || name == "gfx942" || name == "gfx950";
}

constexpr const char* needs_cdna = "it needs an AMD CDNA GPU";

}  // namespace assay::kernels::mfma
