// Tells a fault of a port from a gap in the ROCm that it was compiled with.
#pragma once

#include "compile/diagnostics.hpp"

#include <optional>
#include <string>
#include <utility>

namespace assay::port {

/// A sentence, if the error is about something that ROCm 7 has and the installation has not.
std::optional<std::string> rocm_lack_behind(const compile::Diagnostic& error,
                                            std::pair<int, int> hip_version);

}  // namespace assay::port
