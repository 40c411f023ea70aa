#pragma once

#include <assay/api/context.hpp>
#include "workflows/shards/spread.hpp"

namespace assay::shards {

/// Runs the named shards side by side, each on its own device of this machine.
void run_locally(const Spread& spread, const std::vector<std::string>& shards,
                 const Observer& observer, Endings& endings);

}  // namespace assay::shards
