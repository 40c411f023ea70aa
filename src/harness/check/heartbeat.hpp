#pragma once

#include "base/enum_names.hpp"

#include <array>
#include <atomic>
#include <cstdint>

namespace assay {

enum class Phase : std::uint8_t { setting_up, reference, compiling, checking, timing };
constexpr auto enum_names(Phase) {
  return std::array{"setting up", "computing the reference", "compiling", "checking", "timing"};
}

/// What the worker is doing, in memory that outlives it: the way to blame a crash or a hang.
struct Heartbeat {
  static constexpr int no_row = -1;
  static constexpr int no_step = -1;

  std::atomic<std::uint64_t> beats = 0;
  std::atomic<Phase> phase = Phase::setting_up;
  std::atomic<int> row = no_row;
  std::atomic<int> step =
      no_step;  ///< Names the input set, while a crash there need not be a failure.

  void beat(Phase new_phase, int new_row = no_row) {
    phase = new_phase;
    row = new_row;
    ++beats;
  }
};

}  // namespace assay
