#pragma once

#include "analysis/trace/trace.hpp"

#include <optional>
#include <string>

namespace assay::diagnose {

/// Adds to a file's word on a GPU what the catalogue knows of it, or of `model`.
DeviceReport identify_gpu(trace::Gpu& gpu, const std::optional<std::string>& model);

}  // namespace assay::diagnose
