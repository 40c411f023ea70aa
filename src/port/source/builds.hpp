// The programs that a project's own build describes. All paths are absolute.
#pragma once

#include "port/source/project.hpp"

namespace assay::port {

/// `flags` may be nvcc's. Relative paths in them start at `folder`.
Unit unit_of(const fs::path& file, const Command& flags, const fs::path& folder);

/// One for each target, if the entries name targets; else one with all of them. None of them is
/// known to have a main function.
std::vector<Program> programs_of_database(const fs::path& database);

/// Configures a copy of the project with its CUDA files taken for C++, so no toolkit is needed.
/// Throws, with CMake's message, if that fails.
std::vector<Program> programs_of_cmake(const fs::path& folder, const fs::path& skipped);

}  // namespace assay::port
