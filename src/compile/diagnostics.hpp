// Reads what GCC, Clang, nvcc's tools and the linkers print.
#pragma once

#include "base/enum_names.hpp"

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace assay::compile {

enum class Severity : std::uint8_t { note, remark, warning, error };
constexpr auto enum_names(Severity) { return std::array{"note", "remark", "warning", "error"}; }

struct Diagnostic {
  std::string file;  ///< As it was printed. Empty for a linker's message, or a tool's own.
  unsigned line = 0;
  std::string text;
  Severity severity = Severity::error;

  /// "FILE:LINE: ", or nothing if it has no file.
  [[nodiscard]] std::string place_prefix() const;

  bool operator==(const Diagnostic&) const = default;
};

/// In the order printed. The messages must be in English, which run_tool sees to. Other lines, such
/// as quoted source and counts of errors, are passed over.
std::vector<Diagnostic> diagnostics_in(std::string_view output);

/// Only the errors, fatal or not.
std::vector<Diagnostic> errors_in(std::string_view output);

}  // namespace assay::compile
