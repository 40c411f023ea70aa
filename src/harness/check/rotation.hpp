#pragma once

#include "base/stopwatch.hpp"
#include "harness/check/rig.hpp"

namespace assay {

/// Gives each round other inputs than the round before had.
class Rotation {
 public:
  /// Leaves ordinary inputs loaded: timing on zeros or whole numbers would flatter every variant.
  Rotation(Rig& rig, const Settings& settings);

  /// Draws fresh inputs while their references take a small part of the time, and otherwise goes
  /// back and forth between the last two. False if the inputs are fixed.
  bool change_inputs();

 private:
  Draw fresh_draw() { return {InputSet::new_random, seeds_.bits()}; }

  Rig& rig_;
  Random seeds_;
  Stopwatch watch_;
  double reference_seconds_ = 0;
};

}  // namespace assay
