// What --run says: how a program is started, and with which files.
#pragma once

#include "port/source/project.hpp"

namespace assay::port {

/// Copies into `data` the files that `typed` names by relative paths and that the copy of the
/// project lacks, and returns a command that finds them there.
std::string gather_data(const std::string& typed, const fs::path& input_folder,
                        const fs::path& copied_folder, const fs::path& data);

/// A shell's command line for the program `name`, which lies in `folder`, where it runs.
std::string command_for(const std::string& gathered, const std::string& name,
                        const fs::path& folder, const Project& project);

/// Where a run's copy of the data is.
constexpr const char* data_variable = "ASSAY_DATA";

}  // namespace assay::port
