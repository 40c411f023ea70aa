// A Python caller passes tensors and declares little, so the rest is learnt from their values and
// from what the reference does with them. docs/python.md gives the rules.
#pragma once

#include "harness/check/rig.hpp"

#include <span>

namespace assay {

/// Chooses how the further inputs are drawn, whether the reference holds in FP64, and the precision
/// of the variants that declare none. No variant runs. Returns what the checks must then
/// leave out. Throws if the reference cannot serve.
std::vector<OmittedCheck> learn_from_given(Rig& rig, std::span<ActiveVariant> variants,
                                           const Settings& settings);

}  // namespace assay
