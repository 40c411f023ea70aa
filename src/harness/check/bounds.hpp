// How wrong a right answer may be. docs/method.md derives the figures.
#pragma once

#include "harness/check/reference.hpp"

#include <optional>

namespace assay {

/// Each allows more than the one before it.
enum class Allowance : std::uint8_t {
  plain,        ///< Rounding, at the size of the output.
  conditioned,  ///< Rounding, at the size by which the reference moves with its inputs.
  lenient,      ///< Also lost accuracy and broken ties. An error past this is a wrong answer.
};

struct Standard {
  Precision precision = Precision::fp32;
  InputSet set = InputSet::random;
  Allowance allowance = Allowance::plain;
};

struct Tolerance {
  Bound element;

  /// Errors may add up, in the L2 norm, to this part of what the elements are each allowed.
  double norm_fraction = 1;

  [[nodiscard]] bool admits(const Comparison& comparison) const;
};

/// The relative error of one rounding to the class or to the stored type, whichever is coarser.
double roundoff_of(Precision precision, ElementType stored);

/// Nothing for the coarsest classes.
std::optional<Precision> next_lower(Precision precision);

/// Whether the problem's conditioning has a say in this output's bound.
bool heeds_conditioning(const Expected& expected, InputSet set);

Tolerance tolerance_for(const Expected& expected, const Standard& standard);

}  // namespace assay
