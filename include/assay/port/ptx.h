// Those of PTX's instructions that take more than an operator in C++, with their edge cases.
#pragma once

#include <hip/hip_runtime.h>

#include <type_traits>

#if defined(__HIPCC__) || defined(__CUDACC__)

namespace ptx {

template <class T>
constexpr unsigned bits_in = 8 * sizeof(T);

template <class T>
using Unsigned = std::make_unsigned_t<T>;

template <class To, class From>
__device__ To bits_as(From from) {
  To to{};
  __builtin_memcpy(&to, &from, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
  return to;
}

template <class T>
__device__ T magnitude(T value) {
  return value <= 0 ? 0 - value : value;
}

template <class T>
__device__ T distance(T a, T b) {
  return a < b ? b - a : a - b;
}

template <class T>
__device__ T complement(T value) {
  return std::is_same_v<T, bool> ? !value : ~(value + 0);
}

template <class T>
__device__ auto wide_product(T a, T b) {
  using Wide = std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>;
  return static_cast<Wide>(a) * static_cast<Wide>(b);
}

template <class T>
__device__ T high_product(T a, T b) {
  if (sizeof(T) < 8) {
    return static_cast<T>(wide_product(a, b) >> bits_in<T> % 64);
  }
  return std::is_signed_v<T> ? __mul64hi(a, b) : __umul64hi(a, b);
}

template <class T>
__device__ T shift_left(T value, unsigned places) {
  return places < bits_in<T> ? static_cast<Unsigned<T>>(value) << places : 0;
}

template <class T>
__device__ T shift_right(T value, unsigned places) {
  return places < bits_in<T> ? value >> places : value >> (bits_in<T> - 1) >> 1;
}

__device__ inline unsigned funnel(unsigned low, unsigned high, unsigned places) {
  return static_cast<unsigned>((static_cast<unsigned long long>(high) << 32U | low) >> places);
}

/// bfind: for a negative number, the highest bit that is clear.
template <class T>
__device__ unsigned find_highest_bit(T value) {
  const Unsigned<T> bits = std::is_signed_v<T> && value >> (bits_in<T> - 1) != 0 ? ~value : value;
  return 63 - __clzll(static_cast<long long>(bits));
}

/// bfe: a signed field is extended by its last bit.
template <class T>
__device__ T extract_bits(T word, unsigned position, unsigned length) {
  const T field = shift_right(word, position & 0xffU);
  const unsigned spare = (length & 0xffU) < bits_in<T> ? bits_in<T> - (length & 0xffU) : 0;
  return shift_right(shift_left(field, spare), spare);
}

/// bfi.
template <class T>
__device__ T insert_bits(T field, T word, unsigned position, unsigned length) {
  const T place = shift_left<T>(~shift_left<T>(~T{}, length & 0xffU), position & 0xffU);
  return (word & ~place) | (shift_left(field, position & 0xffU) & place);
}

/// prmt: the fourth bit of a selector spreads the byte's sign.
__device__ inline unsigned permute_bytes(unsigned low, unsigned high, unsigned selectors) {
  unsigned result = 0;
  for (unsigned byte = 0; byte < 4; ++byte, selectors >>= 4U) {
    const unsigned chosen = ((selectors & 4U) != 0 ? high : low) >> (selectors & 3U) * 8 & 0xffU;
    result |= ((selectors & 8U) != 0 ? (chosen >> 7U) * 0xffU : chosen) << byte * 8;
  }
  return result;
}

/// lop3: `table` holds the result for each combination of three bits.
__device__ inline unsigned logic(unsigned a, unsigned b, unsigned c, unsigned table) {
  unsigned result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    const unsigned matches =
        ((row & 4U) != 0 ? a : ~a) & ((row & 2U) != 0 ? b : ~b) & ((row & 1U) != 0 ? c : ~c);
    result |= (table >> row & 1U) != 0 ? matches : 0;
  }
  return result;
}

/// dp4a.
template <class A, class B>
__device__ int dot_of_bytes(A a, B b) {
  int sum = 0;
  for (unsigned position = 0; position < 32; position += 8) {
    sum += static_cast<int>(extract_bits(a, position, 8)) *
           static_cast<int>(extract_bits(b, position, 8));
  }
  return sum;
}

/// vabsdiff4 with .add.
template <class T>
__device__ unsigned distance_of_bytes(T a, T b) {
  unsigned sum = 0;
  for (unsigned position = 0; position < 32; position += 8) {
    sum += distance(extract_bits(a, position, 8), extract_bits(b, position, 8));
  }
  return sum;
}

/// cvt of a whole number, which stops at the ends of an integer type and gives zero for NaN.
template <class To, class Real>
__device__ std::enable_if_t<std::is_integral_v<To>, To> saturated(Real value) {
  const auto most =
      static_cast<To>(static_cast<Unsigned<To>>(~0ULL) >> (std::is_signed_v<To> ? 1 : 0));
  const auto least = static_cast<To>(~most);
  if (value >= static_cast<Real>(most)) {
    return most;
  }
  if (value <= static_cast<Real>(least)) {
    return least;
  }
  return value > static_cast<Real>(least) ? static_cast<To>(value) : 0;
}

template <class To, class Real>
__device__ std::enable_if_t<!std::is_integral_v<To>, To> saturated(Real value) {
  return value;
}

}  // namespace ptx

#endif
