// Storage types of 8 and 4 bits that need no GPU toolkit.
#pragma once

#include <assay/float16.hpp>

#include <cstddef>
#include <cstdint>

namespace assay {
namespace detail {

/// Which codes of a small floating-point format are not numbers.
enum class SpecialCodes : std::uint8_t {
  ieee,           ///< The top exponent is infinity and NaN.
  all_ones,       ///< There is no infinity, and the top code is NaN.
  negative_zero,  ///< There is no infinity, and NaN takes the place of -0.
  none,
};

/// Conversions round to nearest, ties to even, and saturate at the largest finite value.
template <unsigned exponent_bits, unsigned fraction_bits, int bias, SpecialCodes specials>
struct SmallFloat {
  std::uint8_t bits = 0;

  SmallFloat() = default;

  ASSAY_HOST_DEVICE explicit SmallFloat(float value) {
    const auto word = bit_cast<std::uint32_t>(value);
    const std::uint32_t magnitude = word & 0x7FFFFFFFU;
    if (magnitude > 0x7F800000U && specials != SpecialCodes::none) {
      bits = specials == SpecialCodes::negative_zero ? sign_bit : sign_bit - 1;
      return;
    }
    const bool stays_infinite = magnitude == 0x7F800000U && specials == SpecialCodes::ieee;
    const std::uint32_t code = stays_infinite ? largest_code() + 1 : code_of(magnitude);
    const bool has_sign =
        word != magnitude && (code != 0 || specials != SpecialCodes::negative_zero);
    bits = static_cast<std::uint8_t>(has_sign ? code | sign_bit : code);
  }

  ASSAY_HOST_DEVICE explicit operator float() const {
    const std::uint32_t code = bits & (sign_bit - 1);
    const bool is_negative = (bits & sign_bit) != 0;
    float value = 0;
    if (specials == SpecialCodes::ieee && code == largest_code() + 1) {
      value = bit_cast<float>(0x7F800000U);
    } else if (code > largest_code() ||
               (specials == SpecialCodes::negative_zero && bits == sign_bit)) {
      value = bit_cast<float>(0x7FC00000U);
    } else {
      const std::uint32_t exponent = code < implicit_bit ? 1 : code >> fraction_bits;
      const std::uint32_t significand = code - (exponent - 1) * implicit_bit;
      const auto step = bit_cast<float>((exponent + (127 - bias) - fraction_bits) << 23U);
      value = static_cast<float>(significand) * step;
    }
    return is_negative ? -value : value;
  }

 private:
  static constexpr std::uint32_t implicit_bit = 1U << fraction_bits;
  static constexpr std::uint32_t sign_bit = implicit_bit << exponent_bits;

  ASSAY_HOST_DEVICE static constexpr std::uint32_t largest_code() {
    if (specials == SpecialCodes::ieee) {
      return sign_bit - implicit_bit - 1;
    }
    return specials == SpecialCodes::all_ones ? sign_bit - 2 : sign_bit - 1;
  }

  ASSAY_HOST_DEVICE static std::uint32_t code_of(std::uint32_t magnitude) {
    const int own_exponent = static_cast<int>(magnitude >> 23U) - 127 + bias;
    const int exponent = own_exponent < 1 ? 1 : own_exponent;
    const unsigned dropped_bits =
        23 - fraction_bits + static_cast<unsigned>(exponent - own_exponent);
    if (dropped_bits > 24) {
      return 0;
    }
    // A significand that rounds up to the next power of two carries into the exponent.
    const std::uint32_t code = static_cast<std::uint32_t>(exponent - 1) * implicit_bit +
                               round_shift((magnitude & 0x7FFFFFU) | 0x800000U, dropped_bits);
    return code < largest_code() ? code : largest_code();
  }
};

/// Two values in a byte: the one with the even index is in the low four bits.
struct Nibbles {
  std::uint8_t bits = 0;

  [[nodiscard]] ASSAY_HOST_DEVICE unsigned code(std::size_t index) const {
    return index % 2 == 0 ? bits & 0xFU : bits >> 4U;
  }
  ASSAY_HOST_DEVICE void set_code(std::size_t index, unsigned code) {
    const unsigned low = code & 0xFU;
    bits = static_cast<std::uint8_t>(index % 2 == 0 ? (bits & 0xF0U) | low
                                                    : (bits & 0xFU) | (low << 4U));
  }
};

}  // namespace detail

/// The OCP formats, laid out as __nv_fp8_e4m3 and __nv_fp8_e5m2 or their HIP twins.
using Float8E4M3 = detail::SmallFloat<4, 3, 7, detail::SpecialCodes::all_ones>;
using Float8E5M2 = detail::SmallFloat<5, 2, 15, detail::SpecialCodes::ieee>;

/// The formats of AMD's MI300, laid out as __hip_fp8_e4m3_fnuz and __hip_fp8_e5m2_fnuz.
using Float8E4M3Fnuz = detail::SmallFloat<4, 3, 8, detail::SpecialCodes::negative_zero>;
using Float8E5M2Fnuz = detail::SmallFloat<5, 2, 16, detail::SpecialCodes::negative_zero>;

// A buffer of these counts values, two to a byte: value i is data()[i / 2].get(i).

struct PackedInt4 : detail::Nibbles {
  [[nodiscard]] ASSAY_HOST_DEVICE int get(std::size_t index) const {
    return static_cast<int>(code(index) ^ 8U) - 8;
  }
  ASSAY_HOST_DEVICE void set(std::size_t index, int value) {
    set_code(index, static_cast<unsigned>(value));
  }
};

struct PackedUInt4 : detail::Nibbles {
  [[nodiscard]] ASSAY_HOST_DEVICE unsigned get(std::size_t index) const { return code(index); }
  ASSAY_HOST_DEVICE void set(std::size_t index, unsigned value) { set_code(index, value); }
};

/// E2M1, as in MXFP4 and NVFP4, laid out as __nv_fp4x2_e2m1.
struct PackedFloat4 : detail::Nibbles {
  [[nodiscard]] ASSAY_HOST_DEVICE float get(std::size_t index) const {
    Format value;
    value.bits = static_cast<std::uint8_t>(code(index));
    return static_cast<float>(value);
  }
  ASSAY_HOST_DEVICE void set(std::size_t index, float value) {
    set_code(index, Format(value).bits);
  }

 private:
  using Format = detail::SmallFloat<2, 1, 1, detail::SpecialCodes::none>;
};

}  // namespace assay
