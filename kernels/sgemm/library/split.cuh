// Splits each float of a and b into a high and a low half, after scaling its line into FP16's
// range. docs/sgemm.md shows why the test in `is_safe` is enough.
#pragma once

#include "sgemm/library/packed.cuh"

#include <climits>

namespace assay::kernels {

/// Every 64 halves of a split line are the high parts of 32 steps, then their low parts.
constexpr unsigned split_steps = packed_block / 2;

/// What some lines mean for the accuracy of the product.
struct LineQuality {
  /// The least, over the lines, of their large elements less 16 for each tiny one.
  int margin = INT_MAX;
  int has_tiny = 0;  ///< Tiny: so far below the largest of its line that its low part underflows.

  __device__ void merge(const LineQuality& other) {
    margin = min(margin, other.margin);
    has_tiny |= other.has_tiny;
  }
};

/// What tiny elements lose is within FP32's own rounding if every sum has enough large products.
__device__ inline bool is_safe(const LineQuality& a, const LineQuality& b, unsigned k) {
  const bool is_finite = a.margin != INT_MIN && b.margin != INT_MIN;
  return is_finite && ((a.has_tiny | b.has_tiny) == 0 || std::int64_t{a.margin} + b.margin >= k);
}

struct SplitOperand {
  /// For each line, two powers of two whose product undoes its scaling. One could overflow.
  float2* unscale;
  LineQuality* qualities;  ///< One for each group of lines.
  unsigned lines_per_group;
  unsigned groups;
};

struct SplitWorkspace {
  SplitWorkspace(const Gemm& g, void* workspace);

  PackedPair packed{};
  SplitOperand a{};
  SplitOperand b{};
  int* falls_back = nullptr;
  std::size_t bytes = 0;
};

void split_operands(const Gemm& g, const SplitWorkspace& workspace, Stream stream);

}  // namespace assay::kernels
