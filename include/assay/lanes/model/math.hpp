// The device's mathematical functions. The fast approximations are computed in full precision.
#pragma once

#include "kernel.hpp"

#include <cmath>
#include <cstdlib>
#include <limits>

// From C++20 on, math.h would put lerp where much GPU code defines its own.
#define lerp fabs
#include <math.h>
#undef lerp
#include <stdlib.h>

namespace assay::lanes {

/// What min and max compare as. For two types, such as a signed and an unsigned one, HIP takes
/// double.
template <class Result, class A, class B>
using Compared = std::conditional_t<is_amd && !std::is_same_v<A, B>, double, Result>;

/// As a GPU orders numbers for min and max: minus zero comes before zero.
template <class T>
constexpr bool precedes(T a, T b) {
  if constexpr (std::is_floating_point_v<T>) {
    return a < b || (a == b && __builtin_copysign(1, a) < __builtin_copysign(1, b));
  } else {
    return a < b;
  }
}

}  // namespace assay::lanes

#define ASSAY_LANES_EXTREMES(Result, A, B)                           \
  constexpr Result min(A a, B b) {                                   \
    using Compared = assay::lanes::Compared<Result, A, B>;           \
    return assay::lanes::precedes<Compared>(b, a) || a != a ? b : a; \
  }                                                                  \
  constexpr Result max(A a, B b) {                                   \
    using Compared = assay::lanes::Compared<Result, A, B>;           \
    return assay::lanes::precedes<Compared>(a, b) || a != a ? b : a; \
  }
#define ASSAY_LANES_MIXED_EXTREMES(Narrow, Wide) \
  ASSAY_LANES_EXTREMES(Narrow, Narrow, Narrow)   \
  ASSAY_LANES_EXTREMES(Wide, Wide, Wide)         \
  ASSAY_LANES_EXTREMES(Wide, Narrow, Wide)       \
  ASSAY_LANES_EXTREMES(Wide, Wide, Narrow)
ASSAY_LANES_MIXED_EXTREMES(int, unsigned)
ASSAY_LANES_MIXED_EXTREMES(long, unsigned long)
ASSAY_LANES_MIXED_EXTREMES(long long, unsigned long long)
ASSAY_LANES_MIXED_EXTREMES(float, double)
#undef ASSAY_LANES_MIXED_EXTREMES
#undef ASSAY_LANES_EXTREMES

constexpr unsigned umin(unsigned a, unsigned b) { return min(a, b); }
constexpr unsigned umax(unsigned a, unsigned b) { return max(a, b); }
constexpr long long llmin(long long a, long long b) { return min(a, b); }
constexpr long long llmax(long long a, long long b) { return max(a, b); }
constexpr unsigned long long ullmin(unsigned long long a, unsigned long long b) {
  return min(a, b);
}
constexpr unsigned long long ullmax(unsigned long long a, unsigned long long b) {
  return max(a, b);
}

namespace assay::lanes {

/// sin(pi x), exact at whole numbers and halves.
inline double sine_of_half_turns(double x) {
  const double turn = std::remainder(x, 2);
  return std::sin(M_PI * (std::fabs(turn) > 0.5 ? std::copysign(1, turn) - turn : turn));
}

inline double whole(double value, abi::Rounding rounding) {
  switch (rounding) {
    case abi::Rounding::rz: return std::trunc(value);
    case abi::Rounding::ru: return std::ceil(value);
    case abi::Rounding::rd: return std::floor(value);
    default: return std::nearbyint(value);
  }
}

/// A GPU's conversions saturate. For NaN, NVIDIA's give the highest bit alone if either side has 64
/// bits, and otherwise zero.
template <class Integer, class Real = float>
Integer saturated(double value, abi::Rounding rounding) {
  if (!is_amd && std::isnan(value) && (sizeof(Integer) == 8 || sizeof(Real) == 8)) {
    return static_cast<Integer>(1ULL << (8 * sizeof(Integer) - 1));
  }
  using Limits = std::numeric_limits<Integer>;
  value = whole(value, rounding);
  if (value >= static_cast<double>(Limits::max())) {
    return Limits::max();
  }
  return std::isnan(value) ? 0 : static_cast<Integer>(std::fmax(value, Limits::min()));
}

}  // namespace assay::lanes

// The C library declares some of these itself, so they must have its linkage.
extern "C" {
#define ASSAY_LANES_FUNCTION(name, result)                 \
  inline double name(double x) noexcept { return result; } \
  inline float name##f(float x) noexcept { return static_cast<float>(name(x)); }
ASSAY_LANES_FUNCTION(rsqrt, 1 / std::sqrt(x))
ASSAY_LANES_FUNCTION(rcbrt, 1 / std::cbrt(x))
ASSAY_LANES_FUNCTION(sinpi, assay::lanes::sine_of_half_turns(x))
ASSAY_LANES_FUNCTION(cospi, assay::lanes::sine_of_half_turns(0.5 - std::fabs(std::remainder(x, 2))))
ASSAY_LANES_FUNCTION(normcdf, std::erfc(-x* M_SQRT1_2) / 2)
#undef ASSAY_LANES_FUNCTION

inline float __expf(float x) noexcept { return expf(x); }
inline float __exp10f(float x) noexcept { return exp10f(x); }
inline float __logf(float x) noexcept { return logf(x); }
inline float __log2f(float x) noexcept { return log2f(x); }
inline float __log10f(float x) noexcept { return log10f(x); }
inline float __sinf(float x) noexcept { return sinf(x); }
inline float __cosf(float x) noexcept { return cosf(x); }
inline float __tanf(float x) noexcept { return tanf(x); }
inline float __tanhf(float x) noexcept { return tanhf(x); }
inline float __powf(float x, float y) noexcept {
  // NVIDIA goes by way of the base's logarithm.
  return !assay::lanes::is_amd && x < 0 ? NAN : powf(x, y);
}
inline void __sincosf(float x, float* sine, float* cosine) noexcept { sincosf(x, sine, cosine); }
}

inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
inline void sincospi(double x, double* sine, double* cosine) {
  *sine = sinpi(x);
  *cosine = cospi(x);
}
inline void sincospif(float x, float* sine, float* cosine) {
  *sine = sinpif(x);
  *cosine = cospif(x);
}
inline float norm3df(float x, float y, float z) { return std::hypot(x, y, z); }
inline float rnorm3df(float x, float y, float z) { return 1 / norm3df(x, y, z); }
inline float rhypotf(float x, float y) { return 1 / hypotf(x, y); }
inline float fdividef(float x, float y) { return x / y; }
inline float __fdividef(float x, float y) {
  // NVIDIA multiplies by a reciprocal, and flushes one that is subnormal.
  return !assay::lanes::is_amd && fabsf(y) > 0x1p126F ? x * copysignf(0, y) : x / y;
}
inline float __frsqrt_rn(float x) { return rsqrtf(x); }
inline float __saturatef(float x) {
  return assay::lanes::is_amd && std::isnan(x) ? x : fminf(fmaxf(x, 0), 1);
}

#define ASSAY_LANES_COMPUTE(operation, mode, ...)                      \
  assay::lanes::abi::compute(assay::lanes::abi::Arithmetic::operation, \
                             assay::lanes::abi::Rounding::mode, __VA_ARGS__)
#define ASSAY_LANES_ARITHMETIC(T, prefix, fused_name, mode)                                      \
  inline T prefix##add_##mode(T a, T b) { return ASSAY_LANES_COMPUTE(add, mode, a, b, b); }      \
  inline T prefix##sub_##mode(T a, T b) { return prefix##add_##mode(a, -b); }                    \
  inline T prefix##mul_##mode(T a, T b) { return ASSAY_LANES_COMPUTE(multiply, mode, a, b, b); } \
  inline T prefix##div_##mode(T a, T b) { return ASSAY_LANES_COMPUTE(divide, mode, a, b, b); }   \
  inline T prefix##rcp_##mode(T a) { return prefix##div_##mode(1, a); }                          \
  inline T prefix##sqrt_##mode(T a) { return ASSAY_LANES_COMPUTE(root, mode, a, a, a); }         \
  inline T fused_name##_##mode(T a, T b, T c) { return ASSAY_LANES_COMPUTE(fused, mode, a, b, c); }
#define ASSAY_LANES_CONVERSIONS(Integer, name, mode)                                       \
  inline Integer __double2##name##_##mode(double x) {                                      \
    return assay::lanes::saturated<Integer, double>(x, assay::lanes::abi::Rounding::mode); \
  }                                                                                        \
  inline Integer __float2##name##_##mode(float x) {                                        \
    return assay::lanes::saturated<Integer>(x, assay::lanes::abi::Rounding::mode);         \
  }                                                                                        \
  inline float __##name##2float_##mode(Integer x) {                                        \
    return assay::lanes::abi::to_float(x, assay::lanes::abi::Rounding::mode);              \
  }
#define ASSAY_LANES_ROUNDED(mode)                                             \
  ASSAY_LANES_ARITHMETIC(float, __f, __fmaf, mode)                            \
  ASSAY_LANES_ARITHMETIC(double, __d, __fma, mode)                            \
  ASSAY_LANES_CONVERSIONS(int, int, mode)                                     \
  ASSAY_LANES_CONVERSIONS(unsigned, uint, mode)                               \
  ASSAY_LANES_CONVERSIONS(long long, ll, mode)                                \
  ASSAY_LANES_CONVERSIONS(unsigned long long, ull, mode)                      \
  inline float __double2float_##mode(double x) {                              \
    return assay::lanes::abi::to_float(x, assay::lanes::abi::Rounding::mode); \
  }
ASSAY_LANES_ROUNDED(rn)
ASSAY_LANES_ROUNDED(rz)
ASSAY_LANES_ROUNDED(ru)
ASSAY_LANES_ROUNDED(rd)
#undef ASSAY_LANES_ROUNDED
#undef ASSAY_LANES_CONVERSIONS
#undef ASSAY_LANES_ARITHMETIC
#undef ASSAY_LANES_COMPUTE

inline double __int2double_rn(int x) { return x; }
inline double __uint2double_rn(unsigned x) { return x; }
inline double __ll2double_rn(long long x) { return static_cast<double>(x); }
inline double __ull2double_rn(unsigned long long x) { return static_cast<double>(x); }

inline int __float_as_int(float x) { return assay::lanes::bits_as<int>(x); }
inline unsigned __float_as_uint(float x) { return assay::lanes::bits_as<unsigned>(x); }
inline float __int_as_float(int x) { return assay::lanes::bits_as<float>(x); }
inline float __uint_as_float(unsigned x) { return assay::lanes::bits_as<float>(x); }
inline long long __double_as_longlong(double x) { return assay::lanes::bits_as<long long>(x); }
inline double __longlong_as_double(long long x) { return assay::lanes::bits_as<double>(x); }
inline int __double2loint(double x) { return assay::lanes::bits_as<int2>(x).x; }
inline int __double2hiint(double x) { return assay::lanes::bits_as<int2>(x).y; }
inline double __hiloint2double(int high, int low) {
  return assay::lanes::bits_as<double>(int2{low, high});
}

inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __mulhi(int a, int b) { return static_cast<int>(std::int64_t{a} * b >> 32); }
inline unsigned __umulhi(unsigned a, unsigned b) { return std::uint64_t{a} * b >> 32U; }
inline long long __mul64hi(long long a, long long b) { return static_cast<__int128>(a) * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return static_cast<unsigned __int128>(a) * b >> 64U;
}
inline int __mul24(int a, int b) { return (a << 8 >> 8) * (b << 8 >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xFFFFFFU) * (b & 0xFFFFFFU); }
inline int __hadd(int a, int b) { return static_cast<int>((std::int64_t{a} + b) >> 1); }
inline int __rhadd(int a, int b) { return static_cast<int>((std::int64_t{a} + b + 1) >> 1); }
inline unsigned __uhadd(unsigned a, unsigned b) { return (std::uint64_t{a} + b) >> 1U; }
inline unsigned __urhadd(unsigned a, unsigned b) { return (std::uint64_t{a} + b + 1) >> 1U; }
inline unsigned __sad(int a, int b, unsigned c) { return c + max(a, b) - min(a, b); }
inline unsigned __usad(unsigned a, unsigned b, unsigned c) { return max(a, b) - min(a, b) + c; }

inline unsigned long long __brevll(unsigned long long x) {
  unsigned long long reversed = 0;
  for (unsigned bit = 0; bit < 64; ++bit) {
    reversed = reversed << 1U | (x >> bit & 1U);
  }
  return reversed;
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32U; }

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return (std::uint64_t{high} << 32U | low) << min(shift, 32U) >> 32U;
}
inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return (std::uint64_t{high} << 32U | low) >> min(shift, 32U);
}
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_lc(low, high, shift % 32);
}
inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __funnelshift_rc(low, high, shift % 32);
}

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
  for (unsigned byte = 0; byte < 4; ++byte) {
    const unsigned source = selector >> (4 * byte) & 7U;
    result |= ((std::uint64_t{high} << 32U | low) >> (8 * source) & 0xFFU) << (8 * byte);
  }
  return result;
}

#ifndef ASSAY_LANES_AMD
inline int __dp4a(char4 a, char4 b, int sum) {
  return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
inline unsigned __dp4a(uchar4 a, uchar4 b, unsigned sum) {
  return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
inline int __dp4a(int a, int b, int sum) {
  return __dp4a(assay::lanes::bits_as<char4>(a), assay::lanes::bits_as<char4>(b), sum);
}
inline unsigned __dp4a(unsigned a, unsigned b, unsigned sum) {
  return __dp4a(assay::lanes::bits_as<uchar4>(a), assay::lanes::bits_as<uchar4>(b), sum);
}
#endif

/// The host's nanoseconds: enough to end a timed wait, and no measure of a GPU.
inline long long clock64() { return static_cast<long long>(assay::lanes::abi::clock_ns()); }
[[noreturn]] inline void __trap() { assay::lanes::abi::trap(); }
#define __builtin_assume(condition) static_cast<void>(0)
