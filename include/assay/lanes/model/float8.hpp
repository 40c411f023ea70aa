// The vendors' FP8 types, alone, in pairs and in fours.
#pragma once

#include "math.hpp"

#include <assay/float8.hpp>

namespace assay::lanes {

/// Past the largest finite value it gives that value if it `saturates`, and otherwise infinity or,
/// in a format with none, NaN.
template <class Format>
std::uint8_t to_float8(double value, bool saturates = true) {
  // Rounding to odd keeps the second rounding from seeing a tie that the first made.
  const float below = abi::to_float(value, abi::Rounding::rz);
  const bool is_exact = below == value || std::isnan(value);
  const float single = is_exact ? below : bits_as<float>(bits_as<std::uint32_t>(below) | 1U);
  const auto largest = static_cast<float>(Format(std::numeric_limits<float>::max()));
  const bool overflows =
      std::isinf(single) || 2 * std::fabs(static_cast<float>(Format(single / 2))) > largest;
  if (!overflows) {
    return Format(single).bits;
  }
  if (saturates) {
    return Format(std::copysign(largest, single)).bits;
  }
  const Format infinite(std::copysign(HUGE_VALF, single));
  if (std::isinf(static_cast<float>(infinite))) {
    return infinite.bits;
  }
  return Format(NAN).bits | (std::signbit(single) ? 0x80U : 0U);
}

template <class Format>
float from_float8(unsigned bits) {
  Format value;
  value.bits = static_cast<std::uint8_t>(bits);
  return static_cast<float>(value);
}

template <class Format>
std::uint16_t to_float8_pair(double low, double high, bool saturates = true) {
  return to_float8<Format>(low, saturates) | to_float8<Format>(high, saturates) << 8U;
}

}  // namespace assay::lanes

#define ASSAY_LANES_FLOAT8(prefix, name, Format)                                            \
  struct prefix##fp8_##name {                                                               \
    std::uint8_t __x;                                                                       \
    prefix##fp8_##name() = default;                                                         \
    template <class Number, class = decltype(static_cast<double>(std::declval<Number>()))>  \
    explicit prefix##fp8_##name(Number number)                                              \
        : __x(assay::lanes::to_float8<Format>(static_cast<double>(number))) {}              \
    template <class Number, class = std::enable_if_t<std::is_convertible_v<float, Number>>> \
    explicit operator Number() const {                                                      \
      return static_cast<Number>(assay::lanes::from_float8<Format>(__x));                   \
    }                                                                                       \
  };                                                                                        \
  struct prefix##fp8x2_##name {                                                             \
    std::uint16_t __x;                                                                      \
    prefix##fp8x2_##name() = default;                                                       \
    template <class Pair, class = decltype(Pair::y)>                                        \
    explicit prefix##fp8x2_##name(Pair pair)                                                \
        : __x(assay::lanes::to_float8_pair<Format>(pair.x, pair.y)) {}                      \
    template <class Pair, class = decltype(Pair::y)>                                        \
    explicit operator Pair() const {                                                        \
      return {assay::lanes::from_float8<Format>(__x),                                       \
              assay::lanes::from_float8<Format>(__x >> 8U)};                                \
    }                                                                                       \
  };                                                                                        \
  struct prefix##fp8x4_##name {                                                             \
    std::uint32_t __x;                                                                      \
    prefix##fp8x4_##name() = default;                                                       \
    template <class Pair>                                                                   \
    prefix##fp8x4_##name(Pair low, Pair high)                                               \
        : __x(prefix##fp8x2_##name(low).__x | std::uint32_t{prefix##fp8x2_##name(high).__x} \
                                                  << 16U) {}                                \
    explicit prefix##fp8x4_##name(float4 all)                                               \
        : prefix##fp8x4_##name(float2{all.x, all.y}, float2{all.z, all.w}) {}               \
    explicit operator float4() const {                                                      \
      using assay::lanes::from_float8;                                                      \
      return {from_float8<Format>(__x), from_float8<Format>(__x >> 8U),                     \
              from_float8<Format>(__x >> 16U), from_float8<Format>(__x >> 24U)};            \
    }                                                                                       \
  };

/// The conversions that take the format as an argument. `with_format` calls its second argument
/// with a value of the type that its first names.
#define ASSAY_LANES_FLOAT8_CALLS(prefix, with_format, saturating)                                \
  using prefix##fp8_storage_t = std::uint8_t;                                                    \
  using prefix##fp8x2_storage_t = std::uint16_t;                                                 \
  using prefix##fp8x4_storage_t = std::uint32_t;                                                 \
  inline std::uint8_t prefix##cvt_double_to_fp8(double value, prefix##saturation_t saturation,   \
                                                prefix##fp8_interpretation_t format) {           \
    return with_format(format, [=](auto type) {                                                  \
      return assay::lanes::to_float8<decltype(type)>(value, saturation == saturating);           \
    });                                                                                          \
  }                                                                                              \
  inline std::uint8_t prefix##cvt_float_to_fp8(float value, prefix##saturation_t saturation,     \
                                               prefix##fp8_interpretation_t format) {            \
    return prefix##cvt_double_to_fp8(value, saturation, format);                                 \
  }                                                                                              \
  inline std::uint8_t prefix##cvt_halfraw_to_fp8(__half value, prefix##saturation_t saturation,  \
                                                 prefix##fp8_interpretation_t format) {          \
    return prefix##cvt_double_to_fp8(value, saturation, format);                                 \
  }                                                                                              \
  inline std::uint16_t prefix##cvt_float2_to_fp8x2(float2 pair, prefix##saturation_t saturation, \
                                                   prefix##fp8_interpretation_t format) {        \
    return prefix##cvt_double_to_fp8(pair.x, saturation, format) |                               \
           prefix##cvt_double_to_fp8(pair.y, saturation, format) << 8U;                          \
  }                                                                                              \
  inline std::uint16_t prefix##cvt_halfraw2_to_fp8x2(                                            \
      __half2 pair, prefix##saturation_t saturation, prefix##fp8_interpretation_t format) {      \
    return prefix##cvt_float2_to_fp8x2({pair.x, pair.y}, saturation, format);                    \
  }                                                                                              \
  inline __half_raw prefix##cvt_fp8_to_halfraw(std::uint8_t bits,                                \
                                               prefix##fp8_interpretation_t format) {            \
    return __half(with_format(                                                                   \
        format, [=](auto type) { return assay::lanes::from_float8<decltype(type)>(bits); }));    \
  }                                                                                              \
  inline __half2_raw prefix##cvt_fp8x2_to_halfraw2(std::uint16_t bits,                           \
                                                   prefix##fp8_interpretation_t format) {        \
    return {prefix##cvt_fp8_to_halfraw(bits, format).x,                                          \
            prefix##cvt_fp8_to_halfraw(bits >> 8U, format).x};                                   \
  }
