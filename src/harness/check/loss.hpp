#pragma once

#include "record/result.hpp"

namespace assay {

/// A crash or a hang that took an earlier worker down during a structured set. Whether it is a
/// failure depends on the set, so the next worker takes it as that step's outcome.
struct Loss {
  int step = 0;  ///< As the heartbeat had it.
  int row = 0;   ///< Heartbeat::no_row for the reference.
  Failure failure;
};

}  // namespace assay
