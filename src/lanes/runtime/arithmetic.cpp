// Arithmetic in a stated direction of rounding, and the 16-bit formats.
#include <assay/lanes/model/abi.hpp>

#include <algorithm>
#include <array>
#include <cfenv>
#include <cmath>

namespace assay::lanes::abi {
namespace {

/// `work` must take its operands from volatiles, or the compiler may move it out of the mode.
template <class Work>
auto with_rounding(Rounding rounding, const Work& work) {
  if (rounding == Rounding::rn) {
    return work();
  }
  constexpr std::array modes{FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  std::fesetround(modes.at(static_cast<std::size_t>(rounding)));
  const volatile auto result = work();
  std::fesetround(FE_TONEAREST);
  return result;
}

template <class T>
T compute_as(Arithmetic operation, Rounding rounding, T first, T b, T c) {
  const volatile T a = first;
  return with_rounding(rounding, [&]() -> T {
    switch (operation) {
      case Arithmetic::add: return a + b;
      case Arithmetic::multiply: return a * b;
      case Arithmetic::divide: return a / b;
      case Arithmetic::root: return std::sqrt(a);
      case Arithmetic::fused: break;
    }
    return std::fma(a, b, c);
  });
}

constexpr unsigned sign_bit = 0x8000;

constexpr unsigned infinity_of(int fraction_bits) { return sign_bit - (1U << fraction_bits); }

/// The exponent of the smallest normal number.
constexpr int least_exponent(int fraction_bits) { return 2 - (1 << (14 - fraction_bits)); }

}  // namespace

float compute(Arithmetic operation, Rounding rounding, float a, float b, float c) noexcept {
  return compute_as(operation, rounding, a, b, c);
}

double compute(Arithmetic operation, Rounding rounding, double a, double b, double c) noexcept {
  return compute_as(operation, rounding, a, b, c);
}

float to_float(long double value, Rounding rounding) noexcept {
  const volatile long double exact = value;
  return with_rounding(rounding, [&] { return static_cast<float>(exact); });
}

std::uint16_t narrow(double value, int fraction_bits, Rounding rounding) noexcept {
  const unsigned sign = std::signbit(value) ? sign_bit : 0;
  const unsigned infinity = infinity_of(fraction_bits);
  if (!std::isfinite(value)) {
    return std::isnan(value) ? sign_bit - 1 : sign | infinity;
  }
  const int exponent = std::max(std::ilogb(value), least_exponent(fraction_bits));
  const volatile double scaled = std::ldexp(value, fraction_bits - exponent);
  const double steps = std::fabs(with_rounding(rounding, [&] { return std::nearbyint(scaled); }));
  // The leading bit, and any carry out of the fraction, add to the exponent.
  const auto magnitude =
      static_cast<unsigned>(steps) +
      (static_cast<unsigned>(exponent - least_exponent(fraction_bits)) << fraction_bits);
  const bool overflows =
      rounding == Rounding::rn || rounding == (sign != 0 ? Rounding::rd : Rounding::ru);
  return sign | std::min(magnitude, overflows ? infinity : infinity - 1);
}

float widen(std::uint16_t bits, int fraction_bits) noexcept {
  const unsigned magnitude = bits % sign_bit;
  const unsigned infinity = infinity_of(fraction_bits);
  const int above_least = std::max(static_cast<int>(magnitude >> fraction_bits) - 1, 0);
  float value = std::ldexp(static_cast<float>(magnitude - (above_least << fraction_bits)),
                           least_exponent(fraction_bits) + above_least - fraction_bits);
  if (magnitude >= infinity) {
    value = magnitude == infinity ? HUGE_VALF : NAN;
  }
  return bits >= sign_bit ? -value : value;
}

}  // namespace assay::lanes::abi
