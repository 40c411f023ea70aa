// Measures a bundle's claim again. This compiles and runs the bundle's code.
#pragma once

#include "base/process.hpp"
#include "evidence/archive.hpp"
#include "record/comparison.hpp"
#include "record/environment.hpp"

namespace assay::evidence {

/// Throws if this machine cannot measure it.
RerunOutcome rerun_bundle(const Members& members);

}  // namespace assay::evidence
