#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace assay::hardware {

enum class Quantity : std::uint8_t { flops, ops, bandwidth, capacity };

/// What a vendor's claim says, apart from the device.
struct ClaimText {
  Quantity quantity = Quantity::flops;
  double value = 0;
  std::string unit;
  double unit_size = 1;  ///< In TFLOP/s, TOP/s, GB/s or GB.
  double tolerance = 0;  ///< Relative: what its digits leave open.
  std::string precision;
  bool says_sparse = false;
  bool says_dense = false;
  bool says_matrix = false;
  bool says_link = false;
  bool says_server = false;
  std::string rest;  ///< The text without the number and the precision.
};

/// Throws, with an example, unless the text has exactly one figure with a unit.
ClaimText parse_claim(std::string_view text);

}  // namespace assay::hardware
