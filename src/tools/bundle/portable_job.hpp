// The job by which a bundle is measured again on another machine.
#pragma once

#include <assay/api/job.hpp>
#include <map>

#include "base/command_line.hpp"
#include "record/stored.hpp"

namespace assay::evidence {

/// Members by the paths that their files had.
using MemberNames = std::map<std::string, std::string>;

/// The record's job for one device, with the bundle's sources in place of the user's. Nothing for a
/// record of another kind, or if its job cannot be told.
std::optional<BenchJob> portable_job(const StoredRecord& record, const MemberNames& names);

/// What would follow "assay bench" or "assay check" for such a job, but --publish.
Command arguments_of(const BenchJob& job);

}  // namespace assay::evidence
