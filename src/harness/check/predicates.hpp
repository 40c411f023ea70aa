#pragma once

#include "harness/check/workspace.hpp"

#include <optional>

namespace assay {

/// Runs the problem's own tests on what the workspace's outputs hold.
std::optional<Failure> judge_by_predicates(CheckingDevice& device, Declaration& declaration,
                                           const Workspace& workspace);

}  // namespace assay
