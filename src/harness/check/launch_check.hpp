// One launch of one variant on the loaded inputs, and the cause of what is wrong with it.
#pragma once

#include "harness/check/rig.hpp"

namespace assay {

/// For Rig::try_out or Rig::attempt to run. It enters the set in the row's summary.
std::optional<Failure> check_launch_of(Rig& rig, ActiveVariant& variant);

/// Says which input showed a failure.
void name_input(Failure& failure, const Rig& rig);

/// For a Python variant that is wrong only on values of Assay's choosing.
void advise_on_arguments(Failure& failure, const Rig& rig);

/// Relabels a failure on inputs of a kind that the variant has passed before.
void blame_inconsistency(Failure& failure, std::string_view occasion);

}  // namespace assay
