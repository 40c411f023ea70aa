#pragma once

#include <assay/api/context.hpp>
#include "harness/kernel_file.hpp"
#include "record/resources.hpp"

namespace assay {

/// "gfx942" or "sm_90", from the ways that people write them.
std::string parse_architecture(const std::string& text);

/// Compiles the targets' kernels for an architecture, with no GPU, and runs nothing.
ResourceRecord compile_only(const std::vector<ProblemChoice>& targets,
                            const CompileOptions& options, const std::string& architecture,
                            const Observer& observer);

}  // namespace assay
