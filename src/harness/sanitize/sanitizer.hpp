#pragma once

#include "harness/faulty_inputs.hpp"
#include "harness/plan/plan.hpp"

#include <optional>
#include <vector>

namespace assay {

/// Why compute-sanitizer cannot run on this device, if so.
std::optional<std::string> sanitizer_obstacle(const DeviceInfo& device);

/// Runs the variants that passed under each of compute-sanitizer's tools, and fails or flags their
/// rows. `run` checks them in the usual way, to see that they work at the case's small shape.
void sanitize_case(const Case& planned, std::vector<Result>& rows, const DeviceInfo& device,
                   const Settings& settings, const FaultyInputs::RunCase& run);

/// Notes on each row that passed that those tools did not run.
void note_unsanitized(std::vector<Result>& rows, const std::string& reason);

}  // namespace assay
