// Input values as a pure function of the seed and the position.
#pragma once

#include "device/elements.hpp"

#include <assay/random.hpp>

#include <cmath>

namespace assay {

enum class Pattern : std::uint8_t {
  uniform,
  integers,  ///< Small whole numbers, whose sums are exact in any order.
  spikes,    ///< Zero but for both ends and a few places between.
  zeros,
};

/// About how many elements of a buffer are spikes.
constexpr double spike_count = 64;

struct Generator {
  Pattern pattern = Pattern::uniform;
  double low = 0;
  double high = 1;
  std::uint64_t seed = 0;
  std::uint64_t shared_seed = 0;  ///< The same for all buffers, so that their spikes meet.
  std::size_t size = 0;

  template <class T>
  [[nodiscard]] ASSAY_HOST_DEVICE T at(std::size_t index) const {
    const double draw = Random(seed, index).uniform();
    if constexpr (std::is_integral_v<T>) {
      // Integer inputs are often indices or keys, so they keep their range in every pattern.
      const double value = floor(low + (high - low) * draw);
      return static_cast<T>(value < high ? value : low);
    } else {
      return detail::narrow<T>(floating_value(index, draw));
    }
  }

 private:
  /// In [0.5, 1), and always just short of where 11 bits would round up. A sum of spikes in half
  /// precision or TF32 then errs in one direction, where random errors would cancel.
  ASSAY_HOST_DEVICE static double spike(double draw) {
    const double steps = 1024 + 1024 * draw;
    return (floor(steps) + 0.35 + (steps - floor(steps)) / 10) / 2048;
  }

  [[nodiscard]] ASSAY_HOST_DEVICE bool is_chosen(std::size_t index, double count) const {
    return index < 2 || index + 2 >= size ||
           Random(shared_seed, index).uniform() * static_cast<double>(size) < count;
  }

  [[nodiscard]] ASSAY_HOST_DEVICE double floating_value(std::size_t index, double draw) const {
    const bool may_be_zero = low <= 0 && high > 0;
    if (pattern == Pattern::uniform || !may_be_zero) {
      return low + (high - low) * draw;
    }
    if (pattern == Pattern::spikes) {
      return is_chosen(index, spike_count) ? high * spike(draw) : 0;
    }
    if (pattern == Pattern::zeros || high < 1) {
      return 0;
    }
    if (low <= -1) {
      const double step = floor(draw * 6);
      return step < 3 ? step - 3 : step - 2;
    }
    // Nothing cancels without signs, so the ones are thinned until their sum stays exact.
    return is_chosen(index, 0x1p19) ? 1 : 0;
  }
};

}  // namespace assay
