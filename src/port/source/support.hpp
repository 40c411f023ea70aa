// The headers of include/assay/port, which a port carries in a folder of its own.
#pragma once

#include "port/source/text.hpp"

namespace assay::port {

constexpr std::string_view support_folder = "port_support";

/// The text of one of the headers, such as "tuning.h".
std::string support_header(std::string_view name);

/// An edit that makes `source` include one of the headers.
Edit include_support(const SourceText& source, std::string_view name);

/// Adds to `files` each support header that they include.
Files with_support(Files files);

}  // namespace assay::port
