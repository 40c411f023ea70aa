// Maps the C++ types of buffers to the element types that the harness knows.
#pragma once

#include <assay/float16.hpp>

#include <cstdint>
#include <type_traits>

// Declared, not included: the vendors' headers for these types are slow to compile.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
struct __half;
struct __nv_bfloat16;
struct __hip_bfloat16;
struct hip_bfloat16;
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace assay::detail {

enum class ElementType : std::uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f16, bf16, f32, f64 };

template <class T, class... Options>
constexpr bool is_one_of = (std::is_same_v<T, Options> || ...);

/// The type with T's layout that the host can convert to and from.
template <class T>
using Stored = std::conditional_t<
    is_one_of<T, __half>, Half,
    std::conditional_t<is_one_of<T, __nv_bfloat16, __hip_bfloat16, hip_bfloat16>, BFloat16, T>>;

template <class T>
constexpr bool is_float16 = is_one_of<Stored<T>, Half, BFloat16>;

/// How a reference holds an element: floating-point values as double, integers exactly.
template <class T>
using Wide =
    std::conditional_t<std::is_integral_v<T>,
                       std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>,
                       double>;

template <class T>
constexpr ElementType element_type_of() {
  static_assert(std::is_integral_v<T> || is_float16<T> || is_one_of<T, float, double>,
                "a buffer holds integers, half, bfloat16, float or double; for a vector or a "
                "struct, declare its scalars and cast data()");
  using E = ElementType;
  if constexpr (std::is_integral_v<T>) {
    constexpr bool is_signed = std::is_signed_v<T>;
    switch (sizeof(T)) {
      case 1: return is_signed ? E::i8 : E::u8;
      case 2: return is_signed ? E::i16 : E::u16;
      case 4: return is_signed ? E::i32 : E::u32;
      default: return is_signed ? E::i64 : E::u64;
    }
  } else if constexpr (is_float16<T>) {
    return std::is_same_v<Stored<T>, Half> ? E::f16 : E::bf16;
  } else {
    return std::is_same_v<T, float> ? E::f32 : E::f64;
  }
}

template <class T>
ASSAY_HOST_DEVICE Wide<T> widen(T value) {
  if constexpr (is_float16<T>) {
    return static_cast<float>(bit_cast<Stored<T>>(value));
  } else {
    return static_cast<Wide<T>>(value);
  }
}

template <class T, class Value>
ASSAY_HOST_DEVICE Stored<T> narrow(Value value) {
  if constexpr (is_float16<T>) {
    return Stored<T>(static_cast<float>(value));
  } else {
    return static_cast<T>(value);
  }
}

}  // namespace assay::detail
