// Reads a configured project's targets from the reply of CMake's file API (codemodel-v2).
#pragma once

#include "port/source/project.hpp"

namespace assay::port {

/// The macro that marks a source for which the project had set `LANGUAGE CUDA`.
constexpr std::string_view cuda_source_macro = "ASSAY_IS_CUDA";

/// One program for each executable, and one for each library that none of those uses. CMake was
/// given a copy of `folder` at the path `mirror` + `folder`; the result names the original files.
std::vector<Program> programs_of_code_model(const fs::path& build, const fs::path& folder,
                                            const fs::path& mirror);

}  // namespace assay::port
