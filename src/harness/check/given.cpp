#include "harness/check/given.hpp"

#include "base/error.hpp"
#include "device/formats.hpp"
#include "harness/check/own_precision.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace assay {
namespace {

// Two results this far apart are not one function's, rounded differently.
constexpr double different_function_error = 0.1;

// Memory that was never written may hold such values, and nobody means them.
constexpr double largest_meant_size = 1e12;
constexpr double least_meant_size = 1e-12;

/// How far the drawn inputs may stray from the given ones. Each is tried in turn.
enum class Freedom : std::uint8_t { any_sign, given_signs, given_ranges, none };

/// An input whose further values Assay draws.
struct DrawnInput {
  DeclaredBuffer* buffer = nullptr;
  Interval range;  ///< Of its given values.
  double root_mean_square = 0;

  [[nodiscard]] bool has_one_sign() const { return range.low >= 0 || range.high <= 0; }
};

Profile profile_of(Rig& rig, const DeclaredBuffer& buffer) {
  const Allocation wide = rig.device().allocate(buffer.spec.size * wide_bytes);
  rig.device().widen(buffer.parts().front().in(rig.workspace().input_of(buffer).data), wide.get());
  return rig.device().profile({wide.get(), buffer.spec.element.type, buffer.spec.size}, 1);
}

Interval range_in(const Profile& profile) {
  if (profile.lowest < 0 && profile.highest > 0) {
    return {profile.lowest, profile.highest};
  }
  return profile.lowest < 0 ? Interval{profile.lowest, -profile.least_magnitude}
                            : Interval{profile.least_magnitude, profile.highest};
}

/// Its usual values are those of its bounds that are of the given ones' size.
void draw_within_bounds(const DrawnInput& input) {
  detail::BufferSpec& spec = input.buffer->spec;
  detail::FillSpec& fill = spec.fill;
  // A bound such as 0.1 may have been rounded outwards in the tensor's own type.
  const double largest = std::max(input.range.high, -input.range.low);
  const double rounding = format_of(spec.element.type).roundoff * largest;
  if (input.range.low < fill.domain_low - rounding ||
      input.range.high > fill.domain_high + rounding) {
    throw bad_input(
        "'{}' holds values from {:g} to {:g}, outside its bounds of {:g} to {:g}; widen them",
        spec.name, input.range.low, input.range.high, fill.domain_low, fill.domain_high);
  }
  const double reach = 4 * (largest > 0 ? largest : 1);
  const Interval domain = domain_of(input.buffer->parts().front());
  if (is_floating(spec.element.type)) {
    fill.has_range = true;
    fill.low = std::max(domain.low, -reach);
    fill.high = std::min(domain.high, reach);
  }
}

std::vector<DrawnInput> study_inputs(Rig& rig) {
  std::vector<DrawnInput> inputs;
  for (DeclaredBuffer& buffer : rig.declaration().buffers()) {
    if (!buffer.given || buffer.is_supplied()) {
      continue;
    }
    const Profile profile = profile_of(rig, buffer);
    const double mean_square = profile.squares / static_cast<double>(buffer.spec.size);
    const DrawnInput input{&buffer, range_in(profile), std::sqrt(mean_square)};
    if (buffer.spec.fill.has_domain) {
      draw_within_bounds(input);
    } else if (profile.not_finite > 0) {
      buffer.given->is_fixed =
          true;  // Such as a mask of minus infinity, whose places have a meaning.
    } else {
      inputs.push_back(input);
    }
  }
  return inputs;
}

void set_draws(const DrawnInput& input, Freedom freedom) {
  detail::FillSpec& fill = input.buffer->spec.fill;
  fill = {};
  // A single value is a scale or a rate, whose sign is part of its meaning.
  const bool is_scalar = input.buffer->spec.size == 1 && input.root_mean_square > 0;
  const bool keeps_range = freedom == Freedom::given_ranges || is_scalar ||
                           (freedom == Freedom::given_signs && input.has_one_sign());
  Interval range = input.range;
  if (range.low == range.high) {
    range = {std::min(range.low, range.low / 2), std::max(range.high, range.high / 2)};
  }
  if (freedom == Freedom::none || (keeps_range && range.low == range.high)) {
    input.buffer->given.value().is_fixed = true;
  } else if (keeps_range) {
    fill = {.has_range = true, .low = range.low, .high = range.high};
  } else {
    const double size = input.root_mean_square;
    const bool is_meant = size >= least_meant_size && size <= largest_meant_size;
    fill = {.is_normal = true, .deviation = is_meant ? size : 1};
  }
}

std::vector<Profile> output_profiles(const Rig& rig) {
  std::vector<Profile> profiles;
  std::ranges::transform(rig.reference().outputs(), std::back_inserter(profiles),
                         &Expected::profile);
  return profiles;
}

/// Whether the reference is as well defined on `draw` as on the given inputs.
bool reference_takes(Rig& rig, const Draw& draw, const std::vector<Profile>& on_given) {
  try {
    rig.load(draw);
  } catch (const std::exception&) {
    rig.device().synchronize();  // It throws if the device is broken.
    return false;
  }
  for (std::size_t index = 0; index < on_given.size(); ++index) {
    const Expected& expected = rig.reference().outputs()[index];
    const bool is_undefined = expected.profile.not_finite > 0 && on_given[index].not_finite == 0;
    const double most = std::max(format_of(expected.part.type).highest, on_given[index].largest());
    if (is_undefined || (is_floating(expected.part.type) && expected.profile.largest() > most)) {
      return false;
    }
  }
  return true;
}

/// Leaves `random` loaded. It throws if the reference does not take even the given values.
Freedom choose_draws(Rig& rig, const std::vector<DrawnInput>& inputs, const Draw& random) {
  const std::vector<Profile> on_given = output_profiles(rig);
  const bool needs_ranges = rig.declaration().python().value().needs_given_ranges;
  for (const Freedom freedom : {Freedom::any_sign, Freedom::given_signs, Freedom::given_ranges}) {
    if (needs_ranges && freedom != Freedom::given_ranges) {
      continue;
    }
    std::ranges::for_each(inputs, [&](const DrawnInput& input) { set_draws(input, freedom); });
    if (reference_takes(rig, random, on_given)) {
      return freedom;
    }
  }
  std::ranges::for_each(inputs, [](const DrawnInput& input) { set_draws(input, Freedom::none); });
  rig.load(random);
  return Freedom::none;
}

Precision undeclared_precision(std::span<const ActiveVariant> variants) {
  const auto found = std::ranges::find_if(
      variants, [](const ActiveVariant& variant) { return !variant.spec->has_precision; });
  return (found != variants.end() ? *found : variants.front()).precision;
}

/// The conditioning has no say here, since nonsense is as sensitive as it is large.
bool is_unlike_own_precision(Rig& rig, Precision precision) {
  const Reference* const own = rig.own_precision_reference();
  if (own == nullptr) {
    return false;
  }
  for (std::size_t index = 0; index < own->outputs().size(); ++index) {
    if (rig.reference().outputs()[index].profile.not_finite >
        own->outputs()[index].profile.not_finite) {
      return true;
    }
  }
  const Disagreement disagreement = compare_references(rig, *own, {precision, rig.draw().set});
  return !disagreement.is_within_bound && disagreement.error > different_function_error;
}

/// Noise in the reference would be taken for its sensitivity, and widen the bound without limit.
void require_repeatable_reference(Rig& rig, Precision precision) {
  // Atomic additions change a result's last digits from run to run.
  constexpr double most_roundings = 256;
  const double most_error =
      std::min(different_function_error, most_roundings * roundoff_of(precision, ElementType::f64));
  const auto again = compute_reference_as(rig, rig.reference().outputs().front().kind);
  const Disagreement noise =
      again ? compare_references(rig, *again, {precision, rig.draw().set}) : Disagreement();
  if (!noise.is_within_bound && noise.error > most_error) {
    throw bad_input(
        "the reference of {} gives other results each time on the same inputs; turn off dropout "
        "with eval(), or pass random numbers as an argument",
        rig.declaration().problem());
  }
}

/// The class of the reference's own arithmetic on the loaded inputs, if that is coarser than its
/// types. PyTorch's convolutions and JAX's products use TF32 unless they are told otherwise.
Precision precision_of_reference(Rig& rig, Precision of_types) {
  const Reference* const own =
      rig.reference().uses(ReferenceKind::fp64) && of_types == Precision::fp32
          ? rig.own_precision_reference()
          : nullptr;
  if (own == nullptr || !rig.device().info().is_gpu()) {
    return of_types;
  }
  // A long sum in FP32 may miss its bound too, but by far less than one rounding to TF32.
  const double least_tf32_error = roundoff_of(Precision::tf32, ElementType::f32) / 16;
  const Disagreement as_typed =
      compare_references(rig, *own, {of_types, rig.draw().set, Allowance::conditioned});
  const bool is_tf32 =
      !as_typed.is_within_bound && as_typed.error > least_tf32_error &&
      compare_references(rig, *own, {Precision::tf32, rig.draw().set, Allowance::conditioned})
          .is_within_bound;
  return is_tf32 ? Precision::tf32 : of_types;
}

}  // namespace

std::vector<OmittedCheck> learn_from_given(Rig& rig, std::span<ActiveVariant> variants,
                                           const Settings& settings) {
  std::vector<OmittedCheck> omitted;
  const Draw given{InputSet::given};
  const Precision of_types = undeclared_precision(variants);
  rig.load(given);
  const std::vector<DrawnInput> inputs = study_inputs(rig);
  require_repeatable_reference(rig, of_types);
  // A raw kernel may read FP64 inputs as its own type, and give nonsense with no error.
  if (rig.reference().uses(ReferenceKind::fp64) && is_unlike_own_precision(rig, of_types)) {
    rig.give_up_fp64();
    rig.load(given);
  }
  if (!rig.reference().uses(ReferenceKind::fp64) && of_types != Precision::fp64 &&
      has_floating_output(rig.declaration())) {
    omitted.push_back({"the reference's own errors", "it does not run in FP64"});
  }

  Precision precision = precision_of_reference(rig, of_types);
  const Freedom freedom =
      choose_draws(rig, inputs, {InputSet::random, draw_of(InputSet::random, settings).seed});
  if (freedom != Freedom::any_sign && !inputs.empty()) {
    omitted.push_back({freedom == Freedom::none ? "other values" : "values beyond the given range",
                       "the reference is not defined on them"});
  }
  if (precision == of_types) {  // Errors of TF32 may cancel on the given values.
    precision = precision_of_reference(rig, of_types);
  }
  for (ActiveVariant& variant : variants) {
    if (precision != of_types && !variant.spec->has_precision) {
      variant.precision = variant.row->precision = precision;
    }
  }
  if (precision != of_types) {
    omitted.push_back({"FP32 accuracy", "the reference itself computes in TF32"});
  }
  return omitted;
}

}  // namespace assay
