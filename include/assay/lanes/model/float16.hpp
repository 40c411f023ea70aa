// Half and bfloat16, alone and in pairs. Each operation is done in double and rounded once.
#pragma once

#include "math.hpp"

#include <cstdint>
#include <type_traits>

namespace assay::lanes {

// Between halves and integers, HIP ignores the mode that is named, and converts as a cast does.
constexpr abi::Rounding from_integer(abi::Rounding named) {
  return is_amd ? abi::Rounding::rn : named;
}
constexpr abi::Rounding to_integer(abi::Rounding named) {
  return is_amd ? abi::Rounding::rz : named;
}

}  // namespace assay::lanes

#define ASSAY_LANES_FLOAT16_OPERATOR(T, Pair, symbol)                                      \
  inline T operator symbol(T a, T b) { return double{a.value()} symbol b.value(); }        \
  inline Pair operator symbol(Pair a, Pair b) { return {a.x symbol b.x, a.y symbol b.y}; } \
  inline T& operator symbol## = (T & a, T b) { return a = a symbol b; }                    \
  inline Pair& operator symbol## = (Pair & a, Pair b) { return a = a symbol b; }

/// HIP's ordered "not equal" holds for NaN.
#define ASSAY_LANES_FLOAT16_COMPARISON(T, Pair, name, symbol)                                      \
  inline bool operator symbol(T a, T b) { return a.value() symbol b.value(); }                     \
  inline bool __h##name(T a, T b) {                                                                \
    return a symbol b && (assay::lanes::is_amd || !(__hisnan(a) || __hisnan(b)));                  \
  }                                                                                                \
  inline Pair __h##name##2(Pair a, Pair b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }  \
  inline bool __hb##name##2(Pair a, Pair b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); } \
  inline bool __h##name##u(T a, T b) { return a symbol b || __hisnan(a) || __hisnan(b); }          \
  inline Pair __h##name##u2(Pair a, Pair b) {                                                      \
    return {__h##name##u(a.x, b.x), __h##name##u(a.y, b.y)};                                       \
  }                                                                                                \
  inline bool __hb##name##u2(Pair a, Pair b) {                                                     \
    return __h##name##u(a.x, b.x) && __h##name##u(a.y, b.y);                                       \
  }

/// No operation is fused here, so the forms that forbid that are the plain ones.
#define ASSAY_LANES_FLOAT16_UNFUSED(T, Pair, name)              \
  inline T __h##name##_rn(T a, T b) { return __h##name(a, b); } \
  inline Pair __h##name##2_rn(Pair a, Pair b) { return __h##name##2(a, b); }

#define ASSAY_LANES_FLOAT16_BINARY(T, Pair, name, result) \
  inline T __h##name(T a, T b) { return result; }         \
  inline Pair __h##name##2(Pair a, Pair b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }

#define ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, name, function)   \
  inline T h##name(T a) { return function(double{a.value()}); } \
  inline Pair h2##name(Pair a) { return {h##name(a.x), h##name(a.y)}; }

#define ASSAY_LANES_FLOAT16_ROUNDED(T, word, mode)                                              \
  inline T __float2##word##_##mode(float x) { return T(x, assay::lanes::abi::Rounding::mode); } \
  inline T __int2##word##_##mode(int x) {                                                       \
    return T(x, assay::lanes::from_integer(assay::lanes::abi::Rounding::mode));                 \
  }                                                                                             \
  inline T __uint2##word##_##mode(unsigned x) {                                                 \
    return T(x, assay::lanes::from_integer(assay::lanes::abi::Rounding::mode));                 \
  }                                                                                             \
  inline T __short2##word##_##mode(short x) { return __int2##word##_##mode(x); }                \
  inline T __ushort2##word##_##mode(unsigned short x) { return __int2##word##_##mode(x); }      \
  inline int __##word##2int_##mode(T x) {                                                       \
    return assay::lanes::saturated<int>(                                                        \
        x.value(), assay::lanes::to_integer(assay::lanes::abi::Rounding::mode));                \
  }                                                                                             \
  inline unsigned __##word##2uint_##mode(T x) {                                                 \
    return assay::lanes::saturated<unsigned>(                                                   \
        x.value(), assay::lanes::to_integer(assay::lanes::abi::Rounding::mode));                \
  }

/// `word` is how the vendors' conversions spell the type.
#define ASSAY_LANES_FLOAT16(T, Pair, word, fraction_bits)                                       \
  struct T##_raw {                                                                              \
    std::uint16_t x;                                                                            \
  };                                                                                            \
  struct alignas(4) Pair##_raw {                                                                \
    std::uint16_t x;                                                                            \
    std::uint16_t y;                                                                            \
  };                                                                                            \
  struct T {                                                                                    \
    std::uint16_t bits;                                                                         \
    T() = default;                                                                              \
    T(T##_raw raw) : bits(raw.x) {}                                                             \
    operator T##_raw() const { return {bits}; }                                                 \
    template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>             \
    T(Number number, assay::lanes::abi::Rounding rounding = {})                                 \
        : bits(assay::lanes::abi::narrow(number, fraction_bits, rounding)) {}                   \
    [[nodiscard]] float value() const { return assay::lanes::abi::widen(bits, fraction_bits); } \
    operator float() const { return value(); }                                                  \
  };                                                                                            \
  struct alignas(4) Pair {                                                                      \
    T x;                                                                                        \
    T y;                                                                                        \
    Pair() = default;                                                                           \
    Pair(Pair##_raw raw) : x(T##_raw{raw.x}), y(T##_raw{raw.y}) {}                              \
    operator Pair##_raw() const { return {x.bits, y.bits}; }                                    \
    Pair(T low, T high) : x(low), y(high) {}                                                    \
  };                                                                                            \
  inline bool __hisnan(T a) { return std::isnan(a.value()); }                                   \
  inline int __hisinf(T a) {                                                                    \
    return assay::lanes::is_amd ? int{std::isinf(a.value())} : __builtin_isinf_sign(a.value()); \
  }                                                                                             \
  ASSAY_LANES_FLOAT16_OPERATOR(T, Pair, +)                                                      \
  ASSAY_LANES_FLOAT16_OPERATOR(T, Pair, -)                                                      \
  ASSAY_LANES_FLOAT16_OPERATOR(T, Pair, *)                                                      \
  ASSAY_LANES_FLOAT16_OPERATOR(T, Pair, /)                                                      \
  ASSAY_LANES_FLOAT16_COMPARISON(T, Pair, eq, ==)                                               \
  ASSAY_LANES_FLOAT16_COMPARISON(T, Pair, ne, !=)                                               \
  ASSAY_LANES_FLOAT16_COMPARISON(T, Pair, lt, <)                                                \
  ASSAY_LANES_FLOAT16_COMPARISON(T, Pair, le, <=)                                               \
  ASSAY_LANES_FLOAT16_COMPARISON(T, Pair, gt, >)                                                \
  ASSAY_LANES_FLOAT16_COMPARISON(T, Pair, ge, >=)                                               \
  ASSAY_LANES_FLOAT16_BINARY(T, Pair, add, a + b)                                               \
  ASSAY_LANES_FLOAT16_BINARY(T, Pair, sub, a - b)                                               \
  ASSAY_LANES_FLOAT16_BINARY(T, Pair, mul, a* b)                                                \
  ASSAY_LANES_FLOAT16_BINARY(T, Pair, div, a / b)                                               \
  ASSAY_LANES_FLOAT16_BINARY(T, Pair, min, min(a.value(), b.value()))                           \
  ASSAY_LANES_FLOAT16_BINARY(T, Pair, max, max(a.value(), b.value()))                           \
  ASSAY_LANES_FLOAT16_UNFUSED(T, Pair, add)                                                     \
  ASSAY_LANES_FLOAT16_UNFUSED(T, Pair, sub)                                                     \
  ASSAY_LANES_FLOAT16_UNFUSED(T, Pair, mul)                                                     \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, exp10, exp10)                                           \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, log10, std::log10)                                      \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, sqrt, std::sqrt)                                        \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, rsqrt, rsqrt)                                           \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, rcp, __drcp_rn)                                         \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, exp, std::exp)                                          \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, exp2, std::exp2)                                        \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, log, std::log)                                          \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, log2, std::log2)                                        \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, sin, std::sin)                                          \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, cos, std::cos)                                          \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, floor, std::floor)                                      \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, ceil, std::ceil)                                        \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, trunc, std::trunc)                                      \
  ASSAY_LANES_FLOAT16_FUNCTION(T, Pair, rint, std::rint)                                        \
  ASSAY_LANES_FLOAT16_ROUNDED(T, word, rn)                                                      \
  ASSAY_LANES_FLOAT16_ROUNDED(T, word, rz)                                                      \
  ASSAY_LANES_FLOAT16_ROUNDED(T, word, ru)                                                      \
  ASSAY_LANES_FLOAT16_ROUNDED(T, word, rd)                                                      \
  inline T operator-(T a) { return -a.value(); }                                                \
  inline Pair operator-(Pair a) { return {-a.x, -a.y}; }                                        \
  inline T __hneg(T a) { return -a; }                                                           \
  inline Pair __hneg2(Pair a) { return -a; }                                                    \
  inline T __habs(T a) { return fabsf(a); }                                                     \
  inline Pair __habs2(Pair a) { return {__habs(a.x), __habs(a.y)}; }                            \
  inline Pair __h2div(Pair a, Pair b) { return a / b; }                                         \
  inline T __hfma(T a, T b, T c) { return double{a.value()} * b.value() + c.value(); }          \
  inline Pair __hfma2(Pair a, Pair b, Pair c) {                                                 \
    return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};                                      \
  }                                                                                             \
  inline T __float2##word(float x) { return x; }                                                \
  inline T __double2##word(double x) { return x; }                                              \
  inline float __##word##2float(T x) { return x; }                                              \
  inline Pair make_##word##2(T low, T high) { return {low, high}; }                             \
  inline Pair __float2##word##2_rn(float x) { return {x, x}; }                                  \
  inline Pair __floats2##word##2_rn(float low, float high) { return {low, high}; }              \
  inline Pair __float22##word##2_rn(float2 x) { return {x.x, x.y}; }                            \
  inline float2 __##word##22float2(Pair x) { return {x.x, x.y}; }                               \
  inline Pair __##word##2##word##2(T x) { return {x, x}; }                                      \
  inline Pair __halves2##word##2(T low, T high) { return {low, high}; }                         \
  inline Pair __lowhigh2highlow(Pair x) { return {x.y, x.x}; }                                  \
  inline Pair __low2##word##2(Pair x) { return {x.x, x.x}; }                                    \
  inline Pair __high2##word##2(Pair x) { return {x.y, x.y}; }                                   \
  inline Pair __lows2##word##2(Pair a, Pair b) { return {a.x, b.x}; }                           \
  inline Pair __highs2##word##2(Pair a, Pair b) { return {a.y, b.y}; }                          \
  inline T __low2##word(Pair x) { return x.x; }                                                 \
  inline T __high2##word(Pair x) { return x.y; }                                                \
  inline float __low2float(Pair x) { return x.x; }                                              \
  inline float __high2float(Pair x) { return x.y; }                                             \
  inline unsigned short __##word##_as_ushort(T x) { return x.bits; }                            \
  inline short __##word##_as_short(T x) { return static_cast<short>(x.bits); }                  \
  inline T __ushort_as_##word(unsigned short x) { return assay::lanes::bits_as<T>(x); }         \
  inline T __short_as_##word(short x) { return assay::lanes::bits_as<T>(x); }
