// What the lane model's findings mean for a row.
#pragma once

#include "harness/check/rig.hpp"

namespace assay {

/// As a row lists it, among the checks that were made or omitted.
constexpr std::string_view race_check_name = "races and unwritten reads";

/// Calls `launch`, which judges one launch of the variant. A race then fails it, and a warning
/// flags the row. If it read unwritten memory, other fill values show whether that decides its
/// answer.
Judgement launch_under_race_checks(Rig& rig, ActiveVariant& variant,
                                   const std::function<Judgement()>& launch);

}  // namespace assay
