// The winners, in forms that a program can use.
#pragma once

#include "base/files.hpp"
#include "record/record.hpp"

namespace assay::tune {

/// Throws unless its extension names a format.
void require_export_format(const fs::path& file);

/// A C++ header, JSON or Triton's configurations, by the file's extension.
std::string export_text(const BenchRecord& record, const fs::path& file);

}  // namespace assay::tune
