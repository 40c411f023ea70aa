#pragma once

#include "analysis/diagnose/amdahl.hpp"

#include <string>
#include <string_view>

namespace assay::diagnose {

/// Rows of a name, a time and perhaps an effort, typed or saved from a spreadsheet, with or
/// without a header. A time with no unit is in the header's, or else in milliseconds.
Program parse_phase_table(std::string_view text, const std::string& origin);

}  // namespace assay::diagnose
