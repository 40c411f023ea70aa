// What each element type can hold.
#pragma once

#include "device/elements.hpp"

#include <array>
#include <cfloat>
#include <optional>

namespace assay {

struct Format {
  double lowest = 0;
  double highest = 0;
  double roundoff = 0;  ///< The largest relative error of one rounding; 0 for integers.
  double smallest = 0;  ///< The step between subnormal values.
  std::optional<std::uint8_t> nan_byte;  ///< Memory that is filled with it reads as NaN.
};

inline const Format& format_of(ElementType type) {
  // In the order of ElementType. The highest 64-bit integers round up to a power of two.
  static constexpr std::array<Format, 21> formats{{
      {0, 1},
      {-8, 7},
      {0, 15},
      {INT8_MIN, INT8_MAX},
      {0, UINT8_MAX},
      {INT16_MIN, INT16_MAX},
      {0, UINT16_MAX},
      {INT32_MIN, INT32_MAX},
      {0, UINT32_MAX},
      {-0x1p63, 0x1p63},
      {0, 0x1p64},
      {-6, 6, 0x1p-2, 0x1p-1},
      {-448, 448, 0x1p-4, 0x1p-9, 0xFF},
      {-57344, 57344, 0x1p-3, 0x1p-16, 0xFF},
      {-240, 240, 0x1p-4, 0x1p-10, 0x80},
      {-57344, 57344, 0x1p-3, 0x1p-17, 0x80},
      {-65504, 65504, 0x1p-11, 0x1p-24, 0xFF},
      {-0x1.FEp127, 0x1.FEp127, 0x1p-8, 0x1p-133, 0xFF},
      {-FLT_MAX, FLT_MAX, 0x1p-24, 0x1p-149, 0xFF},
      {-DBL_MAX, DBL_MAX, 0x1p-53, DBL_TRUE_MIN, 0xFF},
      {0, UINT8_MAX},
  }};
  return formats.at(static_cast<std::size_t>(type));
}

/// FP8 and FP4. Kernels compute in something wider, and round to these only once.
constexpr bool is_quantised_float(ElementType type) {
  return is_floating(type) && type < ElementType::f16;
}

}  // namespace assay
