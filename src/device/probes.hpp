// The arithmetic by which a check studies its problem and tests itself.
#pragma once

#include "device/comparison.hpp"

#include <assay/random.hpp>

namespace assay {

/// Moves each input by about one rounding, or an integer by a little, or drops the end of each row.
struct Nudge {
  double step = 0;        ///< Relative. Its sign mirrors the whole draw.
  double whole_step = 1;  ///< How far an integer may move.
  std::uint64_t seed = 0;
  double lowest = -DBL_MAX;
  double highest = DBL_MAX;

  /// Otherwise equal values move alike and zeros stay, as they do under rounding.
  bool breaks_ties = false;
  double least_change = 0;  ///< For a zero, or with `moves_small_values` for any value.
  bool moves_small_values = false;
  bool keeps_whole_numbers = false;  ///< Supplied ones may be counts, masks or positions.

  std::size_t row_length = 1;
  std::size_t dropped_columns = 0;

  template <class Wide>
  [[nodiscard]] ASSAY_HOST_DEVICE Wide at(const Array& array, std::size_t index) const {
    const Wide value = array.load_wide<Wide>(index);
    if (dropped_columns > 0) {
      return index % row_length + dropped_columns < row_length ? value : 0;
    }
    if constexpr (holds_integers<Wide>) {
      return moved_whole(value, index);
    } else {
      return moved(value, index);
    }
  }

 private:
  template <class Whole>
  [[nodiscard]] ASSAY_HOST_DEVICE Whole moved_whole(Whole value, std::size_t index) const {
    const double change =
        copysign(1.0, step) *
        round(Random(Random(seed).bits(), index).uniform(-whole_step, whole_step));
    const double result = static_cast<double>(value) + change;
    if (result < lowest || result >= highest) {
      return value;
    }
    const auto distance = static_cast<Whole>(fabs(change));
    return change > 0 ? value + distance : value - distance;
  }

  [[nodiscard]] ASSAY_HOST_DEVICE double moved(double value, std::size_t index) const {
    if (!is_finite(value) || (keeps_whole_numbers && value == floor(value))) {
      return value;
    }
    const std::uint64_t key = breaks_ties ? index : detail::bit_cast<std::uint64_t>(value);
    const double draw = Random(Random(seed ^ key).bits()).uniform(-1, 1);
    const double least = value == 0 || moves_small_values ? least_change : 0;
    const double change =
        copysign(fmax(fabs(value * step), least), step) * (draw + copysign(0.5, draw));
    const bool stays_within = value + change >= lowest && value + change <= highest;
    return stays_within ? value + change : fmin(fmax(value - change, lowest), highest);
  }
};

/// Adds up how far a reference moves as its inputs are nudged.
struct Movement {
  const void* moved = nullptr;  ///< The reference on nudged inputs.
  double unit = 1;              ///< As in Bound.
  double* squares = nullptr;

  template <class Wide>
  ASSAY_HOST_DEVICE void add(const Wide* expected, std::size_t index) const {
    const double change = unit * (static_cast<double>(static_cast<const Wide*>(moved)[index]) -
                                  static_cast<double>(expected[index]));
    squares[index] += is_finite(change * change) ? change * change : 0;
  }
};

/// Turns those squares into sensitivities. A few draws can by chance leave one element almost
/// still, so each gets at least the mean of its run.
struct Pooling {
  double* values = nullptr;
  std::size_t size = 0;
  std::size_t run_length = 1;
  double factor = 1;
  double unit = 1;  ///< Apart from the factor, since their quotient may be past a double's range.

  [[nodiscard]] ASSAY_HOST_DEVICE std::size_t runs() const { return ceil_div(size, run_length); }

  ASSAY_HOST_DEVICE void pool(std::size_t run) const {
    const std::size_t begin = run * run_length;
    const std::size_t end = begin + run_length < size ? begin + run_length : size;
    double mean = 0;
    for (std::size_t index = begin; index < end; ++index) {
      values[index] = factor * sqrt(values[index]) / unit;
      values[index] = is_finite(values[index]) ? values[index] : 0;
      mean += values[index] / static_cast<double>(end - begin);
    }
    for (std::size_t index = begin; index < end; ++index) {
      values[index] = fmax(values[index], mean);
    }
  }
};

/// An output that is made from a reference, with one planted fault.
struct Forgery {
  enum class Fault : std::uint8_t { none, zeros, neighbours_row, row_off, coarse_rounding };

  static constexpr double row_error = 0.05;

  Fault fault = Fault::none;
  const void* expected = nullptr;
  std::size_t row_length = 1;  ///< The faulty row is the last.
  Bound coarse;                ///< For coarse rounding: each element is off by what this allows.

  template <class Wide>
  [[nodiscard]] ASSAY_HOST_DEVICE Wide at(const Array& array, std::size_t index) const {
    const auto* const values = static_cast<const Wide*>(expected);
    const bool is_in_last_row = index + row_length >= array.size;
    if (fault == Fault::zeros) {
      return 0;
    }
    if (fault == Fault::neighbours_row && is_in_last_row && index >= row_length) {
      return values[index - row_length];
    }
    if constexpr (!holds_integers<Wide>) {
      if (fault == Fault::row_off && is_in_last_row) {
        return values[index] * (1 + row_error);
      }
      if (fault == Fault::coarse_rounding && is_finite(values[index])) {
        const double error = coarse.allowed(values[index], index);
        return values[index] + (index % 2 == 0 ? error : -error);
      }
    }
    return values[index];
  }
};

}  // namespace assay
