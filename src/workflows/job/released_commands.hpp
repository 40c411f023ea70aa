// The first release stored a command line where later ones store a job.
#pragma once

#include <assay/api/job.hpp>

#include "base/command_line.hpp"

namespace assay {

/// The hidden command by which bin/assay prints the job of the arguments that follow.
constexpr const char* print_job_command = "__job";

/// The job of `arguments`, which start with bench, check or ceilings. The one parser of command
/// lines is bin/assay's, so this asks that program.
Job job_from_arguments(const Command& arguments);

}  // namespace assay
