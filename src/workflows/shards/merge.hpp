// Puts the records of shards together. The merged record keeps its own command, start and
// hypothesis.
#pragma once

#include "record/hardware.hpp"
#include "workflows/shards/spread.hpp"

namespace assay::shards {

/// Fills `record` anew from the shards' folders, and returns the names of those that are missing.
std::vector<std::string> gather(const Spread& spread, const Endings& endings, BenchRecord& record);
std::vector<std::string> gather(const Spread& spread, const Endings& endings,
                                CeilingsRecord& record);

/// Ranks the devices of `parts`.
void merge(std::vector<CeilingsRecord> parts, CeilingsRecord& record);

}  // namespace assay::shards
