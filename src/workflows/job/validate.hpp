#pragma once

#include <assay/api/job.hpp>

namespace assay {

/// Throws if a number is out of its range, or if two members cannot go together.
void validate_job(const Job& job);

}  // namespace assay
