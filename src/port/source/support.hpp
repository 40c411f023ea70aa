// The headers of include/assay/port, which a port carries in a folder of its own.
#pragma once

#include "port/source/text.hpp"

namespace assay::port {

constexpr std::string_view support_folder = "port_support";

std::string support_header(std::string_view name);

Edit include_support(const SourceText& source, std::string_view name);

/// Adds the headers that the files include.
Files with_support(Files files);

}  // namespace assay::port
