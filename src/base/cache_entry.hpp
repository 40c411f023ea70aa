// Files in a cache that a full disk, a crash or a cleaner may have damaged.
#pragma once

#include "base/files.hpp"

namespace assay {

/// Notes the hash of a finished file beside it.
void seal(const fs::path& file);

/// Whether the file exists, and is as it was when it was sealed.
bool is_sealed(const fs::path& file);

}  // namespace assay
