// The arithmetic of a check. Each accumulator takes elements with add and its like with merge.
#pragma once

#include "device/elements.hpp"

#include <cfloat>
#include <cmath>

namespace assay {

/// How far an element may be off. The pointers are to the device's memory, and may be null.
struct Bound {
  // A tolerance that the problem states.
  double absolute = 0;
  double relative = 0;

  // Assay's own: least + rounding * max(|expected|, floor, sensitivity). The larger one counts.
  double least = 0;
  double rounding = 0;
  double floor = 0;
  const double* sensitivity = nullptr;

  double cap = DBL_MAX;

  // One last rounding to FP8 or FP4, which is taken off an error before it is judged.
  double storage_roundoff = 0;
  double storage_least = 0;

  const std::uint8_t* is_required = nullptr;
  double unit = 1;          ///< Multiplies what is squared, to keep sums in a double's range.
  bool nan_matches = true;  ///< Whether NaN is right where the reference has NaN.
  bool spots_poison = true;
  std::uint8_t poison = 0xFF;

  [[nodiscard]] ASSAY_HOST_DEVICE double sensitivity_at(std::size_t index) const {
    return sensitivity != nullptr ? sensitivity[index] : 0;
  }

  [[nodiscard]] ASSAY_HOST_DEVICE double allowed(double expected, std::size_t index) const {
    return allowed_at(expected, sensitivity_at(index));
  }

  [[nodiscard]] ASSAY_HOST_DEVICE double allowed_at(double expected, double its_sensitivity) const {
    const double size = fmax(fmax(fabs(expected), floor), its_sensitivity);
    return fmin(cap, fmax(absolute + relative * fabs(expected), least + rounding * size));
  }

  [[nodiscard]] ASSAY_HOST_DEVICE double storage_error(double expected) const {
    return fmax(storage_least, storage_roundoff * fabs(expected));
  }
};

ASSAY_HOST_DEVICE inline bool is_finite(double value) { return fabs(value) <= DBL_MAX; }

/// Whether an element's memory holds nothing but `byte`.
ASSAY_HOST_DEVICE inline bool holds_only(const Array& array, std::size_t index, std::uint8_t byte) {
  return visit_type(array.type, [&]<class T>(T) {
    if constexpr (detail::is_packed<T>) {
      return array.holder<T>(index)->code(index) == detail::Nibbles{byte}.code(index);
    } else {
      std::uint64_t bits = 0;
      memcpy(&bits, array.holder<T>(index), sizeof(T));
      return bits == (0x0101010101010101ULL >> (64 - 8 * sizeof(T))) * byte;
    }
  });
}

struct Comparison {
  std::uint64_t wrong = 0;
  std::uint64_t unwritten = 0;
  std::uint64_t not_finite = 0;
  std::uint64_t worst_index = UINT64_MAX;  ///< Among the wrong; the first of equals.
  double worst_error = 0;
  double error_squares = 0;
  double excess_squares = 0;  ///< Of the errors less the last rounding's.
  double allowed_squares = 0;

  template <class Wide>
  ASSAY_HOST_DEVICE void add(const Array& array, std::size_t index, Wide wide_expected,
                             const Bound& bound) {
    if (bound.is_required != nullptr && bound.is_required[index] == 0) {
      return;
    }
    const Wide wide_value = array.load_wide<Wide>(index);
    const auto value = static_cast<double>(wide_value);
    const auto expected = static_cast<double>(wide_expected);
    if (!is_finite(value) || !is_finite(expected)) {
      add_not_finite(index, value, expected, holds_only(array, index, bound.poison), bound);
      return;
    }
    double error = fabs(value - expected);
    double allowed = bound.allowed(expected, index);
    if constexpr (holds_integers<Wide>) {
      // Doubles cannot tell large integers apart.
      error = wide_value != wide_expected ? fmax(error, 1.0) : 0;
      allowed += bound.sensitivity_at(index);
    }
    const double excess = fmax(error - bound.storage_error(expected), 0.0);
    error_squares += (error * bound.unit) * (error * bound.unit);
    excess_squares += (excess * bound.unit) * (excess * bound.unit);
    allowed_squares += (allowed * bound.unit) * (allowed * bound.unit);
    if (excess > allowed) {
      unwritten += bound.spots_poison && holds_only(array, index, bound.poison) ? 1 : 0;
      note_wrong(index, error);
    }
  }

  ASSAY_HOST_DEVICE void merge(const Comparison& other) {
    wrong += other.wrong;
    unwritten += other.unwritten;
    not_finite += other.not_finite;
    error_squares += other.error_squares;
    excess_squares += other.excess_squares;
    allowed_squares += other.allowed_squares;
    keep_worse(other.worst_index, other.worst_error);
  }

 private:
  ASSAY_HOST_DEVICE void add_not_finite(std::size_t index, double value, double expected,
                                        bool holds_poison, const Bound& bound) {
    const bool is_poison = holds_poison && bound.spots_poison;
    const bool both_nan = value != value && expected != expected;
    if (value != expected && (!both_nan || is_poison || !bound.nan_matches)) {
      ++(is_poison ? unwritten : not_finite);
      note_wrong(index, DBL_MAX);
    }
  }

  ASSAY_HOST_DEVICE void note_wrong(std::size_t index, double error) {
    ++wrong;
    keep_worse(index, error);
  }

  ASSAY_HOST_DEVICE void keep_worse(std::uint64_t index, double error) {
    if (error > worst_error || (error == worst_error && index < worst_index)) {
      worst_error = error;
      worst_index = index;
    }
  }
};

/// What a reference looks like. Values that are not finite are only counted.
struct Profile {
  std::uint64_t not_finite = 0;
  std::uint64_t not_whole = 0;
  double lowest = 0;   ///< At most 0.
  double highest = 0;  ///< At least 0.
  double least_magnitude = DBL_MAX;
  double squares = 0;
  double fourth_powers = 0;

  [[nodiscard]] ASSAY_HOST_DEVICE double largest() const { return fmax(highest, -lowest); }

  ASSAY_HOST_DEVICE void add(double value, double unit) {
    if (!is_finite(value)) {
      ++not_finite;
      return;
    }
    not_whole += value != floor(value) ? 1 : 0;
    lowest = fmin(lowest, value);
    highest = fmax(highest, value);
    least_magnitude = fmin(least_magnitude, fabs(value));
    const double square = (value * unit) * (value * unit);
    squares += square;
    fourth_powers += square * square;
  }

  ASSAY_HOST_DEVICE void merge(const Profile& other) {
    not_finite += other.not_finite;
    not_whole += other.not_whole;
    lowest = fmin(lowest, other.lowest);
    highest = fmax(highest, other.highest);
    least_magnitude = fmin(least_magnitude, other.least_magnitude);
    squares += other.squares;
    fourth_powers += other.fourth_powers;
  }
};

}  // namespace assay
