#pragma once

#include "base/json.hpp"

namespace assay::test {

/// Holds records to docs/record.schema.json, and the schema to them: it must list every field.
/// Skips the test if the validator is not installed.
void expect_schema_fits(const std::vector<Json>& records);

}  // namespace assay::test
