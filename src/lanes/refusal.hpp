#pragma once

#include <optional>
#include <string>

namespace assay::lanes {

/// If a compiler's first error is about something of a GPU's that the model lacks, a sentence that
/// gives the place and names it.
std::optional<std::string> refusal_in(const std::string& compiler_output);

}  // namespace assay::lanes
