#pragma once

#include "record/record.hpp"
#include "workflows/bench/session.hpp"

#include <functional>

namespace assay {

/// The problems that run_calibration needs its session to have planned.
Selection calibration_selection();

/// Times kernels of known length, compares kernels with themselves `self_trials` times, and
/// compares one with a copy that does 2% more work half as many times.
void run_calibration(Session& session, std::size_t self_trials, CalibrationRecord& record,
                     const std::function<void()>& on_update);

}  // namespace assay
