#pragma once

#include <optional>
#include <string>

namespace assay::lanes {

/// If one of a compiler's errors is about something of a GPU's that the model lacks, a sentence
/// that gives the place and names it.
std::optional<std::string> refusal_in(const std::string& compiler_output);

/// If preprocessed text took a header from an installed HIP, for want of the model's own, a
/// sentence that names it.
std::optional<std::string> refusal_of_headers(const std::string& text);

}  // namespace assay::lanes
