// How wrong a right answer may be. docs/method.md derives the figures.
#pragma once

#include "bench/check/reference.hpp"

namespace assay {

struct Tolerance {
  Bound element;

  /// Errors may add up, in the L2 norm, to this part of what the elements are each allowed.
  double norm_fraction = 1;

  [[nodiscard]] bool admits(const Comparison& comparison) const;
};

/// The relative error to expect of one element from rounding alone.
double rounding_error(Precision precision, ElementType stored, double terms);

Tolerance tolerance_for(const Expected& expected, Precision precision, Pattern pattern);

}  // namespace assay
