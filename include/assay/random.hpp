#pragma once

#include <assay/gpu.hpp>

#include <cstdint>

namespace assay {

/// SplitMix64. Its n-th value is a pure function of the seed, so host and device draw alike.
class Random {
 public:
  ASSAY_HOST_DEVICE constexpr explicit Random(std::uint64_t seed, std::uint64_t position = 0)
      : state_(seed + position * step) {}

  ASSAY_HOST_DEVICE constexpr std::uint64_t bits() {
    state_ += step;
    std::uint64_t value = state_;
    value = (value ^ (value >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    value = (value ^ (value >> 27U)) * 0x94D049BB133111EBULL;
    return value ^ (value >> 31U);
  }

  /// A value in [low, high) with a full mantissa.
  ASSAY_HOST_DEVICE constexpr double uniform(double low = 0, double high = 1) {
    return low + (high - low) * (static_cast<double>(bits() >> 11U) * 0x1p-53);
  }

  /// A whole number in [0, count). `count` must be positive.
  ASSAY_HOST_DEVICE constexpr std::uint64_t below(std::uint64_t count) { return bits() % count; }

 private:
  static constexpr std::uint64_t step = 0x9E3779B97F4A7C15ULL;
  std::uint64_t state_;
};

}  // namespace assay
