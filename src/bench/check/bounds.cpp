#include "bench/check/bounds.hpp"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

// One element may be this many times the expected rounding error; all together, an eighth of that.
constexpr double element_factor = 16;
constexpr double norm_factor = 2;

struct Roundoff {
  double operand;
  double sum;
};

Roundoff roundoff_of(Precision precision) {
  switch (precision) {
    case Precision::fp64: return {0x1p-53, 0x1p-53};
    case Precision::fp64_approximate: return {0x1p-20, 0x1p-53};
    case Precision::fp32:
    case Precision::fp32_emulated: return {0x1p-24, 0x1p-24};
    case Precision::tf32: return {0x1p-10, 0x1p-24};  // Tensor cores truncate unrounded operands.
    case Precision::fp16: return {0x1p-11, 0x1p-24};
    case Precision::bf16: return {0x1p-8, 0x1p-24};
    case Precision::integer: break;
  }
  return {0, 0};
}

struct Storage {
  double roundoff;
  double smallest;
};

Storage storage_of(ElementType type) {
  switch (type) {
    case ElementType::f16: return {0x1p-11, 0x1p-24};
    case ElementType::bf16: return {0x1p-8, 0x1p-133};
    case ElementType::f32: return {0x1p-24, 0x1p-149};
    case ElementType::f64: return {0x1p-53, DBL_TRUE_MIN};
    default: return {0, 0};
  }
}

}  // namespace

bool Tolerance::admits(const Comparison& comparison) const {
  return comparison.wrong == 0 &&
         comparison.error_squares <= norm_fraction * norm_fraction * comparison.allowed_squares;
}

double rounding_error(Precision precision, ElementType stored, double terms) {
  const Roundoff roundoff = roundoff_of(precision);
  return std::max(roundoff.operand, storage_of(stored).roundoff) + roundoff.sum * std::sqrt(terms);
}

Tolerance tolerance_for(const Expected& expected, Precision precision, Pattern pattern) {
  const detail::BufferSpec& output = *expected.output;
  const bool is_baseline = expected.kind == ReferenceKind::baseline;
  Tolerance tolerance{{.unit = expected.unit, .nan_matches = !is_baseline}};
  Bound& bound = tolerance.element;
  if (output.expectation.has_tolerance) {
    bound.relative = output.expectation.relative;
    bound.absolute = output.expectation.absolute;
    return tolerance;
  }
  if (!is_floating(output.type)) {
    return tolerance;
  }

  // Adding a zero rounds nothing, so only the spikes count as terms.
  const double terms =
      pattern == Pattern::spikes ? std::min(expected.terms, 2 * spike_count) : expected.terms;
  // A baseline that serves as the reference has rounding errors of its own.
  bound.relative =
      element_factor * rounding_error(precision, output.type, terms) * (is_baseline ? 2 : 1);
  bound.absolute = element_factor * storage_of(output.type).smallest;
  const bool has_scale = output.expectation.scale > 0 && pattern == Pattern::uniform;
  bound.floor = has_scale ? output.expectation.scale : expected.typical_size;

  const bool sums_exactly = rounding_error(precision, output.type, 0) <= 0x1p-24;
  if (pattern == Pattern::integers && sums_exactly) {
    bound.cap = 0.49;
    return tolerance;
  }
  // Errors average out only over many elements.
  const double least = norm_factor / element_factor;
  tolerance.norm_fraction = least + (1 - least) / std::sqrt(static_cast<double>(output.size));
  return tolerance;
}

}  // namespace assay
