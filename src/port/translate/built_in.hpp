// The built-in translator, which renames tokens by the tables of names.hpp.
#pragma once

#include "port/source/text.hpp"
#include "record/port.hpp"

namespace assay::port {

/// Leaves strings, comments and line numbers as they are.
Files translate_names(const Sources& sources);

/// The names and headers in translated sources that still look like CUDA's, and are not the user's
/// own. A name is listed once for each file.
std::vector<UnmappedName> unmapped_names(const Sources& sources);

}  // namespace assay::port
