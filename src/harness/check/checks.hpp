// The checks on ordinary inputs, at the shape that is timed.
#pragma once

#include "harness/check/rig.hpp"

#include <span>

namespace assay {

/// Checks each variant on one draw.
void check_once(Rig& rig, std::span<ActiveVariant> variants, const Draw& draw);

/// Follows check_once with new inputs at the same addresses, and confirms that the check can fail.
void check_on_new_inputs(Rig& rig, std::span<ActiveVariant> variants, const Settings& settings);

/// Launches each variant as often as a short timing would, on inputs that change. It stands in
/// for the timed launches, which are checked too.
void check_repeatedly(Rig& rig, std::span<ActiveVariant> variants, const Settings& settings);

/// Checks each variant on inputs that it has never had.
void check_last(Rig& rig, std::span<ActiveVariant> variants, const Settings& settings);

}  // namespace assay
