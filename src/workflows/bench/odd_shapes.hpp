#pragma once

#include "harness/plan/plan.hpp"

#include <functional>
#include <span>

namespace assay {

/// Tries each variant that passed on a shape it was not asked for, until it first fails. That is a
/// flag on its rows, not a failure.
void check_odd_case(Case odd, std::span<Result> asked_rows,
                    const std::function<std::vector<Result>(const Case&)>& run);

}  // namespace assay
