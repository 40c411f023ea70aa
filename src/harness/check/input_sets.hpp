// What each input set holds for a given problem. docs/method.md gives the reasons.
#pragma once

#include "device/generator.hpp"
#include "harness/problem/declaration.hpp"

#include <optional>
#include <string>

namespace assay {

/// One filling of the inputs.
struct Draw {
  InputSet set = InputSet::random;
  std::uint64_t seed = 0;
  int back_offs = 0;      ///< How often its values were made smaller, for the reference's sake.
  bool is_blank = false;  ///< The spikes' background alone.
  std::optional<fs::path> folder;  ///< Its .npy files replace the drawn values.
};

/// The draw of a set in a run with these settings.
Draw draw_of(InputSet set, const Settings& settings);

/// What a fault means if no other set shows it.
enum class Severity : std::uint8_t { wrong, among_ties, ill_conditioned, beyond_range };

Severity severity_of(InputSet set, const Declaration& declaration);

/// "rows that differ in scale and mean".
std::string_view description_of(InputSet set);

/// Drawn as the problem declares, as timed inputs are.
constexpr bool is_ordinary(InputSet set) {
  return set == InputSet::random || set == InputSet::new_random || set == InputSet::unaligned ||
         set == InputSet::last_random || set == InputSet::given;
}

constexpr bool is_for_long_sums(InputSet set) {
  return set == InputSet::integers || set == InputSet::spikes;
}

constexpr bool is_structured(InputSet set) { return !is_ordinary(set) && !is_for_long_sums(set); }

/// Whether its values are larger than the inputs' usual ones.
constexpr bool is_magnified(InputSet set) {
  return set == InputSet::large_mean || set == InputSet::large || set == InputSet::outliers;
}

/// Why the set does not apply to the problem, if so.
std::optional<std::string> obstacle_to(InputSet set, const Declaration& declaration);

/// Whether any input differs from its ordinary values in this draw.
bool changes_inputs(const Draw& draw, const Declaration& declaration);

/// Whether a variant of this class has the range of exponents for the set.
bool can_hold(Precision precision, InputSet set);

struct Interval {
  double low = 0;
  double high = 0;
};

/// Where timed inputs lie.
Interval usual_range(const Part& part);

/// The values that a check may give an input.
Interval domain_of(const Part& part);

/// The last extent. A flat buffer's rows are as long as the last dim that divides it.
std::size_t row_length_of(const DeclaredBuffer& buffer, const Declaration& declaration);

bool has_floating_output(const Declaration& declaration);

/// Whether the input is data that sets may reshape, and not an index, a weight or a setting.
bool is_main_data(const Part& part, const Declaration& declaration);

/// Without its seeds, which the caller sets.
Generator generator_for(const Part& part, const Declaration& declaration, const Draw& draw);

}  // namespace assay
