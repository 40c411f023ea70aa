#pragma once

#include "bench/check/rig.hpp"

#include <span>

namespace assay {

/// Checks each contender on one set of random inputs.
void check_once(Rig& rig, std::span<Contender> contenders, std::uint64_t seed);

/// Checks each contender on random inputs, on new ones at the same addresses, and on inputs that
/// expose a missing term of a long sum. Confirms that the check can fail. Leaves random inputs
/// loaded.
void check_thoroughly(Rig& rig, std::span<Contender> contenders, std::uint64_t seed);

}  // namespace assay
