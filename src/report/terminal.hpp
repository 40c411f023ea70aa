// Records as text for a terminal.
#pragma once

#include "record/hardware.hpp"
#include "record/listing.hpp"
#include "record/record.hpp"

#include <string>
#include <vector>

namespace assay::report {

/// The table, what failed or was flagged, the method, and last the claim.
std::string bench_text(const BenchRecord& record);

/// A line for each failure and flag, after a blank one; or nothing.
std::string findings_text(const std::vector<Result>& results);

std::string calibration_text(const CalibrationRecord& record);
std::string ceilings_text(const CeilingsRecord& record);
std::string device_text(const DeviceRecord& record);
std::string spec_text(const SpecRecord& record);

std::string listing_text(const std::vector<ListedProblem>& problems);

}  // namespace assay::report
