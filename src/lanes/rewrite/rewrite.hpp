#pragma once

#include <string>
#include <string_view>

namespace assay::lanes {

/// Turns the two preprocessed passes of a CUDA or HIP file into plain C++ that calls the lane
/// model's runtime. Every token keeps its file and line.
std::string rewrite(std::string_view device_pass, std::string_view host_pass);

}  // namespace assay::lanes
