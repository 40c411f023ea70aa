// Input values as a pure function of the seed and the position.
#pragma once

#include "device/elements.hpp"

#include <assay/random.hpp>

#include <cfloat>
#include <cmath>

namespace assay {

enum class Pattern : std::uint8_t {
  uniform,
  normal,
  constant,  ///< `low` everywhere.
  integers,  ///< Small whole numbers, whose sums are exact in any order.
  spikes,    ///< Zero but for both ends and a few places between.
  zeros,
  uneven_rows,
  uneven_columns,
  uneven_blocks,
  heavy_ends,
  zero_rows,
  ties,
  shifted_rows,  ///< Each row lies in the lowest, the middle or the highest third of the range.
  outliers,      ///< A few values fill the range, and the rest are `outlier_factor` times smaller.
};

/// About how many elements of a buffer are spikes.
constexpr double spike_count = 64;

constexpr double outlier_factor = 1024;

struct Generator {
  Pattern pattern = Pattern::uniform;
  double low = 0;
  double high = 1;
  std::uint64_t seed = 0;
  std::uint64_t shared_seed = 0;  ///< The same for all buffers, so that their spikes meet.
  std::size_t size = 0;
  std::size_t row_length = 1;

  double mean = 0;  ///< Of the normal pattern, which `low` and `high` cut off.
  double deviation = 1;

  /// Every second row holds one of these: once, or all through its first half.
  std::size_t special_count = 0;
  double specials[detail::max_special_values] = {};

  template <class Wide>
  [[nodiscard]] ASSAY_HOST_DEVICE Wide at(const Array& /*array*/, std::size_t index) const {
    if (special_count > 0 && is_special(index)) {
      return static_cast<Wide>(specials[index / row_length / 2 % special_count]);
    }
    const double value = value_at(index);
    if constexpr (holds_integers<Wide>) {
      const double whole = floor(value);
      return static_cast<Wide>(whole >= low && whole < high ? whole : ceil(low));
    } else {
      return value;
    }
  }

 private:
  static constexpr double octaves_of_scale = 4;

  /// A value in [0, 1) that all elements with this key share. Each purpose has its own.
  [[nodiscard]] ASSAY_HOST_DEVICE double trait(std::uint64_t purpose, std::size_t key) const {
    return Random(Random(~seed, purpose).bits(), key).uniform();
  }

  [[nodiscard]] ASSAY_HOST_DEVICE bool is_special(std::size_t index) const {
    const std::size_t row = index / row_length;
    const std::size_t column = index % row_length;
    if (row % 2 != 0) {
      return false;
    }
    if (row / 2 / special_count % 2 != 0) {
      return column < row_length / 2;
    }
    return column == static_cast<std::size_t>(trait(0, row) * static_cast<double>(row_length));
  }

  /// In [0.5, 1), and always just short of where 11 bits would round up. A sum of spikes in half
  /// precision or TF32 then errs in one direction, where random errors would cancel.
  ASSAY_HOST_DEVICE static double spike(double draw) {
    const double steps = 1024 + 1024 * draw;
    return (floor(steps) + 0.35 + (steps - floor(steps)) / 10) / 2048;
  }

  [[nodiscard]] ASSAY_HOST_DEVICE bool is_at_an_end(std::size_t index) const {
    return index < 2 || index + 2 >= size;
  }

  /// The ends outweigh the rest, so that the loss of one shows even in bfloat16.
  [[nodiscard]] ASSAY_HOST_DEVICE double spike_at(std::size_t index, double draw) const {
    if (!is_chosen(index, spike_count)) {
      return 0;
    }
    return high * spike(draw) / (is_at_an_end(index) ? 1 : 8);
  }

  [[nodiscard]] ASSAY_HOST_DEVICE bool is_chosen(std::size_t index, double count) const {
    return is_at_an_end(index) ||
           Random(shared_seed, index).uniform() * static_cast<double>(size) < count;
  }

  [[nodiscard]] ASSAY_HOST_DEVICE double small_integer(std::size_t index, double draw) const {
    if (high < 1) {
      return 0;
    }
    if (low <= -1) {
      const double step = floor(draw * 6);
      return step < 3 ? step - 3 : step - 2;
    }
    // Nothing cancels without signs, so the ones are thinned until their sum stays exact.
    return is_chosen(index, 0x1p19) ? 1 : 0;
  }

  [[nodiscard]] ASSAY_HOST_DEVICE double normal_value(std::size_t index, double draw) const {
    constexpr double turn = 6.283185307179586;
    const double value = mean + deviation * sqrt(-2 * log(1 - draw)) * cos(turn * trait(0, index));
    return fmin(fmax(value, low), high);
  }

  /// Gives the elements of one key a scale and a mean. The mean stays within three times the
  /// spread, so that the set is well conditioned.
  [[nodiscard]] ASSAY_HOST_DEVICE double uneven(std::size_t key, double signed_draw) const {
    const double centre = 0.6 * (2 * trait(1, key) - 1);
    return exp2(-octaves_of_scale * trait(2, key)) * (centre + (1 - fabs(centre)) * signed_draw);
  }

  /// Blocks of 8 rows differ by quarters of a row, and within those by runs of 32.
  [[nodiscard]] ASSAY_HOST_DEVICE double in_block(std::size_t row, std::size_t column,
                                                  double signed_draw) const {
    const std::size_t band = row / 8;
    const double run_scale = exp2(-2 * trait(3, band * row_length + column / 32));
    return run_scale * uneven(4 * band + 4 * column / row_length, signed_draw);
  }

  /// About four elements of a row share each level, so its largest value is usually tied.
  [[nodiscard]] ASSAY_HOST_DEVICE double tied(double signed_draw) const {
    double levels = 2;
    while (levels < 128 && 16 * levels <= static_cast<double>(row_length)) {
      levels *= 2;
    }
    return trunc(signed_draw * levels) / levels;
  }

  /// The structured patterns, in (-1, 1).
  [[nodiscard]] ASSAY_HOST_DEVICE double structured(std::size_t index, double signed_draw) const {
    constexpr double outlier_share = 1.0 / 512;
    const std::size_t row = index / row_length;
    const std::size_t column = index % row_length;
    const double heavy = (signed_draw + copysign(1.0, signed_draw)) / 2;
    switch (pattern) {
      case Pattern::uneven_rows: return uneven(row, signed_draw);
      case Pattern::uneven_columns: return uneven(column, signed_draw);
      case Pattern::uneven_blocks: return in_block(row, column, signed_draw);
      case Pattern::heavy_ends:
        return column == 0 || column + 1 == row_length || index + 1 == size ? heavy
                                                                            : signed_draw / 64;
      case Pattern::zero_rows: return row % 4 == 0 ? 0 : signed_draw;
      case Pattern::ties: return tied(signed_draw);
      case Pattern::shifted_rows:
        return (2 * (static_cast<double>((row + 1) % 3) - 1) + signed_draw) / 3;
      default:
        return index == size / 2 || trait(0, index) < outlier_share ? heavy
                                                                    : signed_draw / outlier_factor;
    }
  }

  /// Maps (-1, 1) into the range, and 0 to the value that is nearest to 0.
  [[nodiscard]] ASSAY_HOST_DEVICE double within_range(double value) const {
    if (low >= 0) {
      return low + fabs(value) * (high - low);
    }
    if (high <= 0) {
      return high - fabs(value) * (high - low);
    }
    return value < 0 ? value * -low : value * high;
  }

  [[nodiscard]] ASSAY_HOST_DEVICE double value_at(std::size_t index) const {
    const double draw = Random(seed, index).uniform();
    switch (pattern) {
      case Pattern::uniform: return low + (high - low) * draw;
      case Pattern::normal: return normal_value(index, draw);
      case Pattern::constant: return low;
      case Pattern::integers: return small_integer(index, draw);
      case Pattern::spikes: return spike_at(index, draw);
      case Pattern::zeros: return 0;
      default: return within_range(structured(index, 2 * draw - 1));
    }
  }
};

}  // namespace assay
