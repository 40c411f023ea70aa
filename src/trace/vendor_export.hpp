// NVIDIA's own report files, which only NVIDIA's programs can open.
#pragma once

#include "base/files.hpp"

#include <memory>
#include <optional>

namespace assay::trace {

/// Looks on PATH, and then in the CUDA toolkit.
std::optional<fs::path> find_nvidia_program(const std::string& name);

struct ExportedReport {
  std::unique_ptr<TemporaryFolder> folder;
  fs::path file;
};

/// Nothing unless `file` is an .ncu-rep or an .nsys-rep. Throws, with the command to run elsewhere,
/// if the exporter is not here.
std::optional<ExportedReport> export_vendor_report(const fs::path& file);

}  // namespace assay::trace
