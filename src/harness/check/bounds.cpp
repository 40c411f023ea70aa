#include "harness/check/bounds.hpp"

#include "device/formats.hpp"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

/// Multiples of the error that one rounding, or one sum, is expected to make.
struct Margins {
  double element;
  double norm;
  double baseline;  ///< A baseline that serves as the reference has errors of its own.
  double lenient;
};

// Library functions in FP32 and FP64 are good to a few roundings each, and sums err by chance.
constexpr Margins wide_margins{.element = 16, .norm = 2, .baseline = 2, .lenient = 32};

// The narrow classes compute in FP32, and round only operands and a few results.
constexpr Margins narrow_margins{.element = 6, .norm = 1.5, .baseline = 1.5, .lenient = 4};
constexpr double finest_narrow_roundoff = 0x1p-11;

struct Roundoff {
  double operand;
  double sum;
};

Roundoff roundoffs_of(Precision precision) {
  switch (precision) {
    case Precision::fp64: return {0x1p-53, 0x1p-53};
    case Precision::fp64_approximate: return {0x1p-20, 0x1p-53};
    case Precision::fp32:
    case Precision::fp32_emulated: return {0x1p-24, 0x1p-24};
    case Precision::tf32: return {0x1p-10, 0x1p-24};  // Tensor cores truncate unrounded operands.
    case Precision::fp16: return {0x1p-11, 0x1p-24};
    case Precision::bf16: return {0x1p-8, 0x1p-24};
    case Precision::fp8_e4m3: return {0x1p-4, 0x1p-24};
    case Precision::fp8_e5m2: return {0x1p-3, 0x1p-24};
    case Precision::fp4: return {0x1p-2, 0x1p-24};
    case Precision::integer: break;
  }
  return {0, 0};
}

/// The size at which an element that cancels to less is judged.
double floor_of(const Expected& expected, const Standard& standard) {
  const double stated = expected.stated().scale;
  const double usual = stated > 0 ? stated : expected.usual_size;
  if (is_ordinary(standard.set)) {
    return usual;
  }
  if (is_for_long_sums(standard.set)) {
    return expected.root_mean_square();
  }
  // A stated scale that is above the usual size says how much the elements cancel.
  const double cancellation =
      expected.usual_size > 0 ? std::max(1.0, usual / expected.usual_size) : 1;
  const double own = expected.leading_size() * cancellation;
  // Where larger inputs give smaller outputs, a function has saturated, and its last digits are
  // moot.
  const bool is_at_least_usual =
      is_magnified(standard.set) || standard.allowance == Allowance::lenient;
  return is_at_least_usual ? std::max(own, usual) : own;
}

const double* sensitivity_of(const Expected& expected, const Standard& standard) {
  if (standard.allowance == Allowance::plain || !heeds_conditioning(expected, standard.set)) {
    return nullptr;
  }
  const bool is_lenient = standard.allowance == Allowance::lenient;
  return reinterpret_cast<const double*>(is_lenient ? expected.sensitivity_among_ties.get()
                                                    : expected.sensitivity.get());
}

void add_stated_tolerance(Bound& bound, const Expected& expected, const Standard& standard) {
  bound.relative = expected.stated().relative;
  bound.absolute = expected.stated().absolute;
  if (!is_structured(standard.set) || !is_floating(expected.part.type)) {
    return;
  }
  // The absolute part was chosen for outputs of the usual size.
  if (expected.usual_size > 0) {
    bound.absolute *= std::max(1.0, expected.leading_size() / expected.usual_size);
  }
  if (standard.allowance == Allowance::lenient) {
    bound.relative *= narrow_margins.lenient;
    bound.absolute *= narrow_margins.lenient;
  }
}

bool is_stated_exact(const Expected& expected) {
  const detail::ExpectationSpec& spec = expected.stated();
  return spec.has_tolerance && spec.relative == 0 && spec.absolute == 0;
}

bool has_own_bound(const Expected& expected, InputSet set) {
  if (!is_floating(expected.part.type) || is_stated_exact(expected)) {
    return false;
  }
  // A tolerance was chosen for ordinary inputs, so on others it can only widen Assay's own.
  return !expected.stated().has_tolerance || is_structured(set);
}

}  // namespace

bool Tolerance::admits(const Comparison& comparison) const {
  return comparison.wrong == 0 &&
         comparison.excess_squares <= norm_fraction * norm_fraction * comparison.allowed_squares;
}

double roundoff_of(Precision precision, ElementType stored) {
  // The one rounding to FP8 or FP4 is allowed for apart, and exactly.
  const double storage = is_quantised_float(stored) ? 0 : format_of(stored).roundoff;
  return std::max(roundoffs_of(precision).operand, storage);
}

std::optional<Precision> next_lower(Precision precision) {
  switch (precision) {
    case Precision::fp64: return Precision::fp32;
    case Precision::fp64_approximate:
    case Precision::fp32:
    case Precision::fp32_emulated: return Precision::fp16;
    case Precision::tf32:
    case Precision::fp16: return Precision::bf16;
    case Precision::bf16: return Precision::fp8_e4m3;
    default: return std::nullopt;
  }
}

bool heeds_conditioning(const Expected& expected, InputSet set) {
  // An integer may be on the other side of a step, but only the structured sets forgive that.
  if (!is_floating(expected.part.type)) {
    return is_structured(set);
  }
  return has_own_bound(expected, set) && !is_for_long_sums(set);
}

Tolerance tolerance_for(const Expected& expected, const Standard& standard) {
  const ElementType type = expected.part.type;
  const bool is_baseline = expected.kind == ReferenceKind::baseline;
  Tolerance tolerance{
      {.sensitivity = sensitivity_of(expected, standard),
       .is_required = reinterpret_cast<const std::uint8_t*>(expected.is_required.get()),
       .unit = expected.unit,
       .nan_matches = !is_baseline || standard.set == InputSet::special_values}};
  Bound& bound = tolerance.element;
  if (expected.stated().has_tolerance) {
    add_stated_tolerance(bound, expected, standard);
  }
  if (!has_own_bound(expected, standard.set)) {
    return tolerance;
  }

  // Adding a zero rounds nothing, so only the spikes count as terms.
  const double terms =
      standard.set == InputSet::spikes ? std::min(expected.terms, 2 * spike_count) : expected.terms;
  const double operand_error = roundoff_of(standard.precision, type);
  const double sum_error = roundoffs_of(standard.precision).sum * std::sqrt(terms);
  const Margins& margins = operand_error >= finest_narrow_roundoff ? narrow_margins : wide_margins;
  const double element_error = margins.element * operand_error + wide_margins.element * sum_error;
  bound.rounding = element_error * (expected.is_rounded() ? margins.baseline : 1) *
                   (standard.allowance == Allowance::lenient ? margins.lenient : 1);
  bound.floor = floor_of(expected, standard);
  if (const Format& format = format_of(type); is_quantised_float(type)) {
    // A baseline's output may have been rounded the other way.
    const double roundings = expected.is_rounded() ? 2 : 1;
    bound.storage_roundoff = roundings * format.roundoff;
    bound.storage_least = roundings * format.smallest / 2;
  } else {
    bound.least = margins.element * format.smallest;
  }

  if (standard.set == InputSet::integers && operand_error <= 0x1p-24) {  // The sums are exact.
    bound.cap = 0.49;
  } else if (!is_structured(standard.set) && element_error > 0) {
    // Errors average out only if they are independent, and only over many elements.
    const double least =
        (margins.norm * operand_error + wide_margins.norm * sum_error) / element_error;
    const double count = std::max(1.0, static_cast<double>(expected.required_count));
    tolerance.norm_fraction = least + (1 - least) / std::sqrt(count);
  }
  return tolerance;
}

}  // namespace assay
