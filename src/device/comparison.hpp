// The arithmetic of a check. Each accumulator takes elements with add and its like with merge.
#pragma once

#include "device/elements.hpp"

#include <cfloat>
#include <cmath>

namespace assay {

/// An element may be off by min(cap, absolute + relative * max(|expected|, floor)).
struct Bound {
  double absolute = 0;
  double relative = 0;
  double floor = 0;
  double cap = DBL_MAX;
  double unit = 1;          ///< Multiplies what is squared, to keep sums in a double's range.
  bool nan_matches = true;  ///< Whether NaN is right where the reference has NaN.
  std::uint8_t poison = 0xFF;

  [[nodiscard]] ASSAY_HOST_DEVICE double allowed(double expected) const {
    return fmin(cap, absolute + relative * fmax(fabs(expected), floor));
  }
};

ASSAY_HOST_DEVICE inline bool is_finite(double value) { return fabs(value) <= DBL_MAX; }

template <class T>
ASSAY_HOST_DEVICE bool holds_only(T value, std::uint8_t byte) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof(T));
  return bits == (0x0101010101010101ULL >> (64 - 8 * sizeof(T))) * byte;
}

struct Comparison {
  std::uint64_t wrong = 0;
  std::uint64_t unwritten = 0;
  std::uint64_t not_finite = 0;
  std::uint64_t worst_index = UINT64_MAX;  ///< Among the wrong; the first of equals.
  double worst_error = 0;
  double error_squares = 0;
  double allowed_squares = 0;

  template <class T>
  ASSAY_HOST_DEVICE void add(std::size_t index, T stored, detail::Wide<T> wide_expected,
                             const Bound& bound) {
    const detail::Wide<T> wide_value = detail::widen(stored);
    const auto value = static_cast<double>(wide_value);
    const auto expected = static_cast<double>(wide_expected);
    if (!is_finite(value) || !is_finite(expected)) {
      const bool poisoned = holds_only(stored, bound.poison);
      const bool both_nan = value != value && expected != expected;
      if (value != expected && (!both_nan || poisoned || !bound.nan_matches)) {
        ++(poisoned ? unwritten : not_finite);
        note_wrong(index, DBL_MAX);
      }
      return;
    }
    double error = fabs(value - expected);
    if (std::is_integral_v<T> && wide_value != wide_expected) {
      error = fmax(error, 1.0);  // Doubles cannot tell large integers apart.
    }
    const double allowed = bound.allowed(expected);
    error_squares += (error * bound.unit) * (error * bound.unit);
    allowed_squares += (allowed * bound.unit) * (allowed * bound.unit);
    if (error > allowed) {
      unwritten += holds_only(stored, bound.poison) ? 1 : 0;
      note_wrong(index, error);
    }
  }

  ASSAY_HOST_DEVICE void merge(const Comparison& other) {
    wrong += other.wrong;
    unwritten += other.unwritten;
    not_finite += other.not_finite;
    error_squares += other.error_squares;
    allowed_squares += other.allowed_squares;
    keep_worse(other.worst_index, other.worst_error);
  }

 private:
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
  double largest = 0;
  double squares = 0;

  ASSAY_HOST_DEVICE void add(double value, double unit) {
    if (!is_finite(value)) {
      ++not_finite;
      return;
    }
    not_whole += value != floor(value) ? 1 : 0;
    largest = fmax(largest, fabs(value));
    squares += (value * unit) * (value * unit);
  }

  ASSAY_HOST_DEVICE void merge(const Profile& other) {
    not_finite += other.not_finite;
    not_whole += other.not_whole;
    largest = fmax(largest, other.largest);
    squares += other.squares;
  }
};

}  // namespace assay
