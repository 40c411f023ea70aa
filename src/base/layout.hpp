// Where Assay's own files are. All lie relative to the binary, so the tree can be moved.
#pragma once

#include "base/files.hpp"

#include <vector>

namespace assay::layout {

fs::path executable();
fs::path include_folder();

/// Lets a compiler find that folder.
std::vector<std::string> include_flags();

/// Holds the sources of the built-in kernels.
fs::path shared_folder();

/// A library in lib/assay, such as "device-cuda". It may not exist.
fs::path module(std::string_view name);

/// $ASSAY_CACHE, else assay/ in the user's cache folder.
fs::path cache_folder();

}  // namespace assay::layout
