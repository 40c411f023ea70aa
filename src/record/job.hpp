// A job as a record stores it. docs/record.md describes the fields.
#pragma once

#include <assay/api/job.hpp>

#include "base/json.hpp"
#include "record/environment.hpp"

namespace assay {

constexpr auto enum_names(BenchGoal) { return std::array{"time", "check", "list", "compile"}; }
constexpr auto enum_names(PortDevice) { return std::array{"gpu", "cpu"}; }

ASSAY_DECLARE_JSON(BenchJob);
ASSAY_DECLARE_JSON(Job);

/// A record's field `job`: the job, where it ran, and every file that it read.
Json job_field(const Job& job, const std::string& working_folder,
               const std::vector<FileHash>& inputs);

/// Nothing if the record is from a release that stored no job. Throws if the job is damaged.
std::optional<Job> job_in(const Json& record, const std::string& origin);

}  // namespace assay
