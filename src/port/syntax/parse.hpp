#pragma once

#include "base/files.hpp"
#include "port/source/project.hpp"
#include "port/syntax/tree.hpp"

namespace assay::port {

/// Which device's branches of #if are read. Types are AMD's in both.
enum class Pass : std::uint8_t { nvidia, amd };

/// Throws, with the way to get it, if libclang is not here.
void require_parser();

/// Reads a unit of HIP in `tree`, which is an absolute path.
ParsedUnit parse_unit(const fs::path& tree, const Unit& unit, Pass pass);

}  // namespace assay::port
