#include "harness/check/input_sets.hpp"

#include "device/formats.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace assay {
namespace {

// Squares of the first are near the usual epsilons, and it leaves a half its whole mantissa.
// Squares of the second are below any epsilon.
constexpr double small_factor = 0x1p-8;
constexpr double tiny_factor = 0x1p-24;

// Rows then lie around -256, 0 and 256, so that exp overflows in some and underflows in others.
constexpr double large_factor = 384;

constexpr double largest_integer = 0x1p40;
constexpr double back_off_factor = 8;
constexpr double deviations_in_range = 4;
constexpr std::size_t row_length_of_a_vector = 256;

Interval default_range(ElementType type) {
  const Format& format = format_of(type);
  if (type == ElementType::e2m1) {
    return {format.lowest, format.highest};
  }
  if (is_floating(type)) {
    return {-1, 1};
  }
  const Interval usual = format.lowest < 0 ? Interval{-100, 100} : Interval{0, 200};
  return {std::max(usual.low, format.lowest), std::min(usual.high, format.highest + 1)};
}

Interval overlap(Interval one, Interval other) {
  return {std::max(one.low, other.low), std::min(one.high, other.high)};
}

Interval limits_of(ElementType type) {
  const Format& format = format_of(type);
  // Half of a double's range, so that the width of an interval is finite.
  return overlap({format.lowest, is_floating(type) ? format.highest : format.highest + 1},
                 {-DBL_MAX / 2, DBL_MAX / 2});
}

bool has_wide_exponent(ElementType type) {
  return type == ElementType::bf16 || type == ElementType::f32 || type == ElementType::f64;
}

bool has_finite_domain(const detail::FillSpec& fill) {
  return fill.has_domain && std::isfinite(fill.domain_high - fill.domain_low);
}

/// Integers that are drawn with signs, or as bytes, cannot be meant as indices.
bool is_integer_data(const Part& part) {
  const detail::FillSpec& fill = part.spec().fill;
  if (is_floating(part.type) || fill.has_range || fill.has_domain) {
    return false;
  }
  return format_of(part.type).lowest < 0 ||
         (size_of(part.type) == 1 && part.type != ElementType::boolean);
}

bool is_data(const Part& part, const Declaration& declaration) {
  if (!part.buffer->is_read() || part.buffer->is_supplied()) {
    return false;
  }
  // Crowding indices together would lengthen floating-point sums past their stated terms.
  return is_floating(part.type) || is_integer_data(part) || !has_floating_output(declaration);
}

Generator ordinary_generator(const Part& part, const Declaration& declaration) {
  const detail::FillSpec& fill = part.spec().fill;
  const bool is_cut_off_by_domain = fill.is_normal && is_floating(part.type);
  const Interval range = is_cut_off_by_domain ? domain_of(part) : usual_range(part);
  return {.pattern = fill.is_normal ? Pattern::normal : Pattern::uniform,
          .low = range.low,
          .high = range.high,
          .size = part.spec().size,
          .row_length = row_length_of(*part.buffer, declaration),
          .mean = fill.mean,
          .deviation = fill.deviation};
}

/// A pattern over a range.
struct Recipe {
  Pattern pattern;
  Interval range;
};

std::optional<Recipe> recipe_if(bool applies, Pattern pattern, Interval range) {
  return applies ? std::optional(Recipe{pattern, range}) : std::nullopt;
}

/// The spread is about the square root of the type's roundoff times the mean. A variance in one
/// pass then loses every digit, and one in two passes only half of them.
std::optional<Recipe> large_mean_recipe(const Part& part, int back_offs) {
  if (!is_floating(part.type) || is_quantised_float(part.type)) {
    return std::nullopt;
  }
  const int half_of_the_digits = -std::ilogb(format_of(part.type).roundoff) / 2;
  const double relative_spread = std::ldexp(1, 1 - half_of_the_digits);
  const Interval domain = domain_of(part);
  // A power of two, since adding any other constant many times rounds the same way each time.
  double mean = std::ldexp(1, (half_of_the_digits - 2) >> back_offs);
  if (domain.high > 0) {
    mean = std::min(mean, std::ldexp(1, std::ilogb(domain.high / (1 + relative_spread))));
  }
  if (domain.high <= 0 || mean * (1 - relative_spread) < domain.low) {
    const Interval usual = usual_range(part);
    mean = (usual.low + usual.high) / 2;
  }
  const double spread = std::abs(mean) * relative_spread;
  return Recipe{Pattern::uniform, overlap({mean - spread, mean + spread}, domain)};
}

std::optional<Recipe> magnified_recipe(const Part& part, const Draw& draw) {
  const Interval usual = usual_range(part);
  const Interval domain = domain_of(part);
  const bool is_large = draw.set == InputSet::large;
  double reach = std::max(usual.high, -usual.low) * (is_large ? large_factor : outlier_factor);
  if (is_large && has_finite_domain(part.spec().fill)) {
    reach = std::max(domain.high, -domain.low);
  }
  reach /= std::pow(back_off_factor, draw.back_offs);
  if (is_large && is_integer_data(part)) {
    // All of the type, then values whose products fit it. The reference's own sums must not wrap.
    reach = std::ceil(std::pow(std::min(domain.high, largest_integer), 1.0 / (1 + draw.back_offs)));
  }
  const Interval range = overlap({-reach, reach}, domain);
  const bool leaves_usual_range = range.low < usual.low || range.high > usual.high;
  return recipe_if(leaves_usual_range && range.low < range.high,
                   is_large ? Pattern::shifted_rows : Pattern::outliers, range);
}

/// For the sets that change only the main data, so that weights keep the outputs in view.
std::optional<Recipe> main_data_recipe(const Part& part, const Draw& draw) {
  const Interval usual = usual_range(part);
  const bool may_be_zero = usual.low <= 0 && usual.high > 0;
  const bool can_shrink = may_be_zero && is_floating(part.type) && !is_quantised_float(part.type);
  switch (draw.set) {
    case InputSet::heavy_ends: return Recipe{Pattern::heavy_ends, usual};
    case InputSet::ties: return Recipe{Pattern::ties, usual};
    case InputSet::negative:
      return recipe_if(may_be_zero && usual.low < 0, Pattern::uniform, {usual.low, 0});
    case InputSet::zero_rows: return recipe_if(may_be_zero, Pattern::zero_rows, usual);
    case InputSet::small:
      return recipe_if(can_shrink, Pattern::uniform,
                       {usual.low * small_factor, usual.high * small_factor});
    case InputSet::large_mean: return large_mean_recipe(part, draw.back_offs);
    case InputSet::large:
    case InputSet::outliers: return magnified_recipe(part, draw);
    default: return std::nullopt;
  }
}

/// Nothing if the set leaves this input as it usually is.
std::optional<Recipe> recipe_for(const Part& part, const Declaration& declaration,
                                 const Draw& draw) {
  if (!is_data(part, declaration)) {
    return std::nullopt;
  }
  const Interval usual = usual_range(part);
  const bool may_be_zero = usual.low <= 0 && usual.high > 0;
  const bool suits_sums = may_be_zero && is_floating(part.type);
  switch (draw.set) {
    case InputSet::integers: return recipe_if(suits_sums, Pattern::integers, usual);
    case InputSet::spikes:
      return recipe_if(suits_sums, draw.is_blank ? Pattern::zeros : Pattern::spikes, usual);
    case InputSet::uneven_rows: return Recipe{Pattern::uneven_rows, usual};
    case InputSet::uneven_columns: return Recipe{Pattern::uneven_columns, usual};
    case InputSet::uneven_blocks: return Recipe{Pattern::uneven_blocks, usual};
    case InputSet::positive:
      return recipe_if(may_be_zero && usual.low < 0, Pattern::uniform, {0, usual.high});
    case InputSet::tiny:
      return recipe_if(may_be_zero && has_wide_exponent(part.type), Pattern::uniform,
                       {usual.low * tiny_factor, usual.high * tiny_factor});
    default: return is_main_data(part, declaration) ? main_data_recipe(part, draw) : std::nullopt;
  }
}

std::vector<Part> parts_changed_by(const Draw& draw, const Declaration& declaration) {
  std::vector<Part> changed;
  for (const DeclaredBuffer& buffer : declaration.buffers()) {
    for (const Part& part : buffer.parts()) {
      if (recipe_for(part, declaration, draw)) {
        changed.push_back(part);
      }
    }
  }
  return changed;
}

}  // namespace

Draw draw_of(InputSet set, const Settings& settings) {
  Draw draw{set, Random(settings.seed, static_cast<std::uint64_t>(set)).bits()};
  if (settings.inputs && settings.input_set == set) {
    draw.folder = *settings.inputs;
  }
  return draw;
}

Severity severity_of(InputSet set, const Declaration& declaration) {
  switch (set) {
    case InputSet::ties: return Severity::among_ties;
    case InputSet::large_mean: return Severity::ill_conditioned;
    case InputSet::large:
    case InputSet::outliers: {
      const auto has_domain = [](const Part& part) { return part.spec().fill.has_domain; };
      return std::ranges::all_of(parts_changed_by({set}, declaration), has_domain)
                 ? Severity::wrong
                 : Severity::beyond_range;
    }
    default: return Severity::wrong;
  }
}

std::string_view description_of(InputSet set) {
  switch (set) {
    case InputSet::given: return "the given values";
    case InputSet::random: return "random values";
    case InputSet::new_random:
    case InputSet::last_random: return "new random values";
    case InputSet::integers: return "whole numbers";
    case InputSet::spikes: return "a few spikes";
    case InputSet::uneven_rows: return "rows that differ in scale and mean";
    case InputSet::uneven_columns: return "columns that differ in scale and mean";
    case InputSet::uneven_blocks: return "blocks that differ in scale and mean";
    case InputSet::heavy_ends: return "rows whose first and last values outweigh the rest";
    case InputSet::positive: return "positive values";
    case InputSet::negative: return "negative values";
    case InputSet::zero_rows: return "rows of zeros";
    case InputSet::small: return "values 2^8 times smaller than usual";
    case InputSet::tiny: return "values 2^24 times smaller than usual";
    case InputSet::unaligned: return "pointers that are not aligned to 16 bytes";
    case InputSet::special_values: return "the values that may_hold names";
    case InputSet::ties: return "many equal values";
    case InputSet::large_mean: return "a large mean with a small spread";
    case InputSet::large: return "large values";
    case InputSet::outliers: break;
  }
  return "a few large outliers";
}

std::optional<std::string> obstacle_to(InputSet set, const Declaration& declaration) {
  if (const auto found = declaration.left_out().find(set); found != declaration.left_out().end()) {
    return "the problem leaves it out: " + found->second;
  }
  if (set == InputSet::unaligned || set == InputSet::special_values) {
    const auto declares_it = [&](const DeclaredBuffer& buffer) {
      return set == InputSet::unaligned ? buffer.spec.may_be_unaligned
                                        : buffer.spec.fill.special_count > 0;
    };
    if (std::ranges::none_of(declaration.buffers(), declares_it)) {
      return "no buffer says that callers pass such inputs";
    }
  } else if (!changes_inputs({set}, declaration)) {
    return "the inputs' types and declared values rule them out";
  }
  return std::nullopt;
}

bool changes_inputs(const Draw& draw, const Declaration& declaration) {
  return !parts_changed_by(draw, declaration).empty();
}

bool can_hold(Precision precision, InputSet set) {
  using enum Precision;
  if (precision == fp8_e4m3 || precision == fp8_e5m2 || precision == fp4) {
    return set != InputSet::small && set != InputSet::tiny;
  }
  return precision != fp16 || set != InputSet::tiny;
}

Interval usual_range(const Part& part) {
  const detail::FillSpec& fill = part.spec().fill;
  if (fill.has_range) {
    return {fill.low, fill.high};
  }
  const double reach = deviations_in_range * fill.deviation;
  const Interval range = fill.is_normal
                             ? overlap({fill.mean - reach, fill.mean + reach}, limits_of(part.type))
                             : default_range(part.type);
  if (!fill.has_domain) {
    return range;
  }
  const Interval domain = overlap({fill.domain_low, fill.domain_high}, limits_of(part.type));
  const Interval both = overlap(range, domain);
  const bool is_index = !is_floating(part.type) && !fill.is_normal && has_finite_domain(fill);
  if (both.low < both.high && !is_index) {
    return both;
  }
  if (has_finite_domain(fill)) {
    return domain;
  }
  const double end = domain.low >= range.high ? domain.low : domain.high;
  const double width = std::max(range.high - range.low, std::abs(end));
  return overlap({end - width, end + width}, domain);
}

Interval domain_of(const Part& part) {
  const detail::FillSpec& fill = part.spec().fill;
  if (fill.has_domain) {
    return overlap({fill.domain_low, fill.domain_high}, limits_of(part.type));
  }
  const bool is_limited = fill.has_range || (!is_floating(part.type) && !is_integer_data(part));
  return is_limited && !part.buffer->is_supplied() ? usual_range(part) : limits_of(part.type);
}

std::size_t row_length_of(const DeclaredBuffer& buffer, const Declaration& declaration) {
  const detail::BufferSpec& spec = buffer.spec;
  if (spec.rank > 1) {
    return spec.extents[spec.rank - 1];
  }
  for (const DeclaredDim& dim : std::views::reverse(declaration.dims())) {
    if (dim.value > 1 && dim.value < spec.size && spec.size % dim.value == 0) {
      return dim.value;
    }
  }
  return std::clamp<std::size_t>(spec.size, 1, row_length_of_a_vector);
}

bool has_floating_output(const Declaration& declaration) {
  return std::ranges::any_of(declaration.buffers(), [](const DeclaredBuffer& buffer) {
    return buffer.is_checked() && std::ranges::any_of(buffer.parts(), is_floating, &Part::type);
  });
}

bool is_main_data(const Part& part, const Declaration& declaration) {
  // A flat buffer that is no smaller than this part of the largest is not its row of weights.
  constexpr std::size_t size_ratio = 4;
  const auto is_much_larger = [&](const DeclaredBuffer& other) {
    return other.is_read() && other.spec.size >= size_ratio * part.spec().size;
  };
  return is_data(part, declaration) &&
         (part.spec().rank > 1 || std::ranges::none_of(declaration.buffers(), is_much_larger));
}

Generator generator_for(const Part& part, const Declaration& declaration, const Draw& draw) {
  Generator generator = ordinary_generator(part, declaration);
  if (const auto recipe = recipe_for(part, declaration, draw)) {
    generator.pattern = recipe->pattern;
    generator.low = recipe->range.low;
    generator.high = recipe->range.high;
  }
  if (draw.set == InputSet::special_values) {
    const detail::FillSpec& fill = part.spec().fill;
    generator.special_count = fill.special_count;
    std::ranges::copy(fill.specials, generator.specials);
  }
  return generator;
}

}  // namespace assay
