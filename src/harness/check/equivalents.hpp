// Outputs that have more than one right value: masked, unordered, or indices of tied winners.
// Both the reference and an output are brought into one canonical form, and compared as usual.
#pragma once

#include "harness/check/reference.hpp"

#include <span>

namespace assay {

inline bool may_change_places(const detail::ExpectationSpec& spec) {
  return spec.is_unordered || spec.score;
}

inline bool has_equivalents(const detail::ExpectationSpec& spec) {
  return spec.is_required || may_change_places(spec);
}

// Both take the parts of one buffer, and need a HostView to be alive.

/// Evaluates the mask, and sorts what may come in any order.
void make_reference_canonical(CheckingDevice& device, std::span<Expected> parts);

/// A dense copy of `output` on the device. It is sorted as the reference is, and each winner that
/// ties with the reference's is replaced by it.
Allocation canonical_output(CheckingDevice& device, Region output, std::span<const Expected> parts);

}  // namespace assay
