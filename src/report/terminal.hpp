// Records as text for a terminal.
#pragma once

#include "record/listing.hpp"
#include "record/record.hpp"

#include <string>
#include <vector>

namespace assay::report {

/// The table, what failed or was flagged, the method, and last the claim.
std::string bench_text(const BenchRecord& record);

std::string calibration_text(const CalibrationRecord& record);

std::string listing_text(const std::vector<ListedProblem>& problems);

}  // namespace assay::report
