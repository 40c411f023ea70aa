#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay::compile {

/// The prerequisites of the one Make rule that a compiler writes for -MD.
std::vector<std::string> parse_depfile(std::string_view text);

}  // namespace assay::compile
