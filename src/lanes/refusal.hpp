#pragma once

#include <optional>
#include <string>

namespace assay::lanes {

/// If one of a compiler's errors is about something of a GPU's that the model lacks, a sentence
/// that gives the place and names it.
std::optional<std::string> refusal_in(const std::string& compiler_output);

/// "refused: the lane model does not model LACK".
std::string refusal_of(const std::string& lack);

// Including a library's header is no reason to refuse a file; using what it declares is. So a
// vendor's header that the model lacks gets a stand-in, which for most is empty.

/// The one that a compiler did not find.
std::optional<std::string> absent_vendors_header_in(const std::string& compiler_output);

/// The first that preprocessed text took from an installed toolkit, for want of the model's own.
std::optional<std::string> installed_vendors_header_in(const std::string& text);

std::string stand_in_for(const std::string& header);

}  // namespace assay::lanes
