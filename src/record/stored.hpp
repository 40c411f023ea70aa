// Reads records back.
#pragma once

#include "base/files.hpp"
#include "record/explanation.hpp"

#include <optional>

namespace assay {

/// Nothing unless `path` is a record or a folder that holds one. Throws if the record is damaged,
/// is from a newer release, or is not from explain or profile.
std::optional<Explanation> load_explanation(const fs::path& path);

}  // namespace assay
