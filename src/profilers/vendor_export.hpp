// NVIDIA's own report files, which only NVIDIA's programs can open.
#pragma once

#include "analysis/trace/exporter.hpp"

#include <memory>
#include <optional>

namespace assay::trace {

/// Nothing unless `file` is an .ncu-rep or an .nsys-rep. Throws, with the command to run elsewhere,
/// if the exporter is not here.
std::optional<ExportedReport> export_vendor_report(const fs::path& file);

}  // namespace assay::trace
