// 16-bit floating-point storage types that need no GPU toolkit.
#pragma once

#include <assay/gpu.hpp>

#include <cstdint>
#include <cstring>

namespace assay {
namespace detail {

template <class To, class From>
ASSAY_HOST_DEVICE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

/// Drops the low `shift` bits, rounding to nearest and ties to even.
ASSAY_HOST_DEVICE constexpr std::uint32_t round_shift(std::uint32_t value, unsigned shift) {
  return (value + (1U << (shift - 1)) - 1 + ((value >> shift) & 1U)) >> shift;
}

}  // namespace detail

/// IEEE binary16, laid out as CUDA's and HIP's __half.
struct Half {
  std::uint16_t bits = 0;

  Half() = default;

  ASSAY_HOST_DEVICE explicit Half(float value) {
    const auto word = detail::bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = word & 0x7FFFFFFFU;
    std::uint32_t rounded = 0;
    if (magnitude > 0x7F800000U) {
      rounded = 0x7E00U;
    } else if (magnitude >= 0x47800000U) {
      rounded = 0x7C00U;
    } else if (magnitude >= 0x38800000U) {
      rounded = detail::round_shift(magnitude - 0x38000000U, 13);
    } else if (magnitude >= 0x33000000U) {  // Subnormal: the implicit bit joins the mantissa.
      rounded = detail::round_shift((magnitude & 0x7FFFFFU) | 0x800000U, 126 - (magnitude >> 23U));
    }
    bits = static_cast<std::uint16_t>(((word >> 16U) & 0x8000U) | rounded);
  }

  ASSAY_HOST_DEVICE explicit operator float() const {
    const std::uint32_t magnitude = bits & 0x7FFFU;
    float value = static_cast<float>(magnitude) * 0x1p-24F;
    if (magnitude >= 0x7C00U) {
      value = detail::bit_cast<float>((magnitude << 13U) | 0x7F800000U);
    } else if (magnitude >= 0x0400U) {
      value = detail::bit_cast<float>((magnitude << 13U) + 0x38000000U);
    }
    return (bits & 0x8000U) != 0 ? -value : value;
  }
};

/// bfloat16, laid out as CUDA's __nv_bfloat16 and HIP's hip_bfloat16.
struct BFloat16 {
  std::uint16_t bits = 0;

  BFloat16() = default;

  ASSAY_HOST_DEVICE explicit BFloat16(float value) {
    const auto word = detail::bit_cast<std::uint32_t>(value);
    const bool is_nan = (word & 0x7FFFFFFFU) > 0x7F800000U;
    bits = static_cast<std::uint16_t>(is_nan ? 0x7FC0U : detail::round_shift(word, 16));
  }

  ASSAY_HOST_DEVICE explicit operator float() const {
    return detail::bit_cast<float>(static_cast<std::uint32_t>(bits) << 16U);
  }
};

}  // namespace assay
