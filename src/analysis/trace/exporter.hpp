#pragma once

#include "base/files.hpp"

#include <functional>
#include <memory>
#include <optional>

namespace assay::trace {

struct ExportedReport {
  std::unique_ptr<TemporaryFolder> folder;
  fs::path file;
};

/// Turns a report that only its vendor's program can open into a file that Assay reads, and gives
/// nothing for any other file. It is the caller's, since analysis starts no process. It may be
/// empty.
using Exporter = std::function<std::optional<ExportedReport>(const fs::path&)>;

}  // namespace assay::trace
