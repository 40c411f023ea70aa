// Where Assay's own files are. All lie under the installation of this thread's job.
#pragma once

#include "base/command_line.hpp"
#include "base/files.hpp"

#include <vector>

namespace assay::layout {

/// The folder that holds bin/, include/ and lib/.
fs::path prefix();

/// bin/assay.
fs::path command_line_program();

/// lib/assay/assay-worker.
fs::path worker_program();

/// Starts the worker in one of its roles, through the context's launcher if there is one. The
/// worker for Python files is the module's own, run by $ASSAY_PYTHON or else by python3.
Command worker_command(std::string_view role, bool runs_python);

fs::path include_folder();

/// Lets a compiler find that folder.
std::vector<std::string> include_flags();

/// Holds the sources of the built-in kernels.
fs::path shared_folder();

/// A library in lib/assay, such as "device-cuda". It may not exist.
fs::path module(std::string_view name);

/// The context's, else $ASSAY_CACHE, else assay/ in the user's cache folder.
fs::path cache_folder();

}  // namespace assay::layout
