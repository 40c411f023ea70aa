// Redaction that leaves a file's format, and every figure in it, as it was.
#pragma once

#include "base/files.hpp"
#include "evidence/redact/redactor.hpp"

namespace assay::evidence {

/// The text may be cut short, or hold a bare NaN.
std::string redacted_json(std::string_view text, Redactor& redactor);

/// A log, which may hold tables of CSV.
std::string redacted_log(std::string_view text, Redactor& redactor);

/// The bytes of a copy.
std::string redacted_database(const fs::path& file, Redactor& redactor);

/// Tells the format from the contents; what was gzipped is gzipped again. Throws for any other
/// binary format.
std::string redacted_file(const fs::path& file, Redactor& redactor);

bool is_text(std::string_view bytes);

}  // namespace assay::evidence
