// Compares the outputs with the reference, and says what is wrong with them.
#pragma once

#include "bench/check/reference.hpp"
#include "bench/check/workspace.hpp"

#include <optional>

namespace assay {

struct Judgement {
  std::optional<Failure> failure;
  std::optional<double> error;  ///< Relative L2, of the worst output; absent if it is not finite.
  double error_bound = 0;       ///< The most that `error` could be in a pass.
};

Judgement judge(Device& device, const Workspace& workspace, const Reference& reference,
                Precision precision, Pattern pattern);

/// Whether what one output holds now would pass.
bool would_pass(Device& device, const Expected& expected, Precision precision);

}  // namespace assay
