// What assay run says of its findings, to a reader and to a script.
#pragma once

#include "workflows/lanes/checked_run.hpp"

namespace assay {

/// A race, an unwritten read or a warning, with a line for each access and one for the repair.
std::string paragraph_for(const lanes::Finding& finding);

/// The JSON of --report.
std::string report_text(const lanes::SortedFindings& findings, const ProgramRunOptions& options,
                        const ForegroundRun& run);

}  // namespace assay
