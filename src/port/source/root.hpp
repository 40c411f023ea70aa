// The last step in finding a project: its paths become relative, so that it can be copied.
#pragma once

#include "port/source/input_files.hpp"

namespace assay::port {

/// Takes for the root the nearest folder that holds every source and data file. The paths in
/// `programs` and `data_files` are absolute, and those in the result start at that root.
ProjectInput relative_to_common_root(const InputFiles& input, std::vector<Program> programs,
                                     const std::set<fs::path>& data_files);

}  // namespace assay::port
