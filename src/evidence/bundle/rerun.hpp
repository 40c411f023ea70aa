// Measures a bundle's claim again. This compiles and runs the bundle's code.
#pragma once

#include "base/process.hpp"
#include "evidence/archive.hpp"
#include "record/comparison.hpp"
#include "record/environment.hpp"

namespace assay::evidence {

/// Members by the paths that their files had.
using MemberNames = std::map<std::string, std::string>;

/// What followed "assay bench", with the bundle's sources in place of the user's.
Command rerun_arguments(const Environment& environment, const MemberNames& names);

/// Throws if this machine cannot measure it.
RerunOutcome rerun_bundle(const Members& members);

}  // namespace assay::evidence
