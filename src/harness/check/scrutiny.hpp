// The order of the checks that come before timing, and the shapes at which they run.
#pragma once

#include "harness/check/loss.hpp"
#include "harness/check/rig.hpp"

#include <span>

namespace assay {

/// A case whose variants are to be checked.
struct Examination {
  Rig& rig;
  std::span<ActiveVariant> variants;
  const std::vector<Body>& bodies;
  const Settings& settings;
  std::span<const Loss> losses;
};

/// Random inputs twice, and the sets for long sums, all at the case's own shape.
void check_plainly(const Examination& examination);

/// After those: the structured sets and the self-test. They run at a smaller shape if the case's
/// own is costly and the variant works at the smaller one.
void check_on_structured_sets(const Examination& examination);

/// Only the set that the settings name, at the case's own shape.
void check_on_named_set(const Examination& examination, InputSet set);

/// Notes on each flagged row whether its baseline is flagged on all the same sets.
void compare_weaknesses(std::vector<Result>& rows);

}  // namespace assay
