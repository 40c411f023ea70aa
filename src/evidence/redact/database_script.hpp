// The SQL that redacts a database.
#pragma once

#include "base/files.hpp"
#include "evidence/redact/redactor.hpp"

namespace assay::evidence {

/// One transaction over every table of `file`. It calls two functions that its runner must define:
/// kind_of(field_name), which gives a Private as a number, and redacted(kind, value).
std::string redaction_script(const fs::path& file, Redactor& redactor);

}  // namespace assay::evidence
