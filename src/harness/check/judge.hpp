// Compares the outputs with the reference, and says what is wrong with them.
#pragma once

#include "harness/check/bounds.hpp"
#include "harness/check/reference.hpp"
#include "harness/check/workspace.hpp"

#include <optional>

namespace assay {

struct Judgement {
  std::optional<Failure> failure;
  std::optional<double> error;  ///< Relative L2, of the worst output; absent if it is not finite.
  double error_bound = 0;       ///< The most that `error` could be in a pass.
  const Expected* culprit = nullptr;  ///< The output that failed against its reference.
  bool may_be_rounding = false;       ///< The problem's conditioning could still excuse it.
};

/// `unwritten` is how many elements of the failing output a second launch showed to be so.
Judgement judge(CheckingDevice& device, Declaration& declaration, const Workspace& workspace,
                Reference& reference, const Standard& standard,
                std::optional<std::uint64_t> unwritten = std::nullopt);

/// Whether what one output holds now would pass, as it lies.
bool would_pass(CheckingDevice& device, const Expected& expected, const Standard& standard);

}  // namespace assay
