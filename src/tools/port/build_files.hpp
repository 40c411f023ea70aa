#pragma once

#include "port/source/platform.hpp"
#include "port/source/project.hpp"
#include "record/port.hpp"

namespace assay::port {

/// Translates the input's CMake files into `folder`. Each of those, and each makefile that calls
/// nvcc, gets a finding.
void port_build_files(const ProjectInput& input, const Platform& target, const fs::path& folder,
                      PortRecord& record);

}  // namespace assay::port
