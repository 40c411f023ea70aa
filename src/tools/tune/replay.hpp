// The search, run on the times in a cache file of Kernel Tuner's.
#pragma once

#include <assay/api/job.hpp>
#include "record/record.hpp"

namespace assay::tune {

/// The search knows which configurations the file holds, and a time only once it has asked for it.
void replay_cache(const TuneJob& job, BenchRecord& record);

}  // namespace assay::tune
