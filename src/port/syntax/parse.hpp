// Source files to syntax trees, by way of the libclang module.
#pragma once

#include "base/files.hpp"
#include "port/source/project.hpp"
#include "port/syntax/tree.hpp"

namespace assay::port {

/// Which compiler's device pass to imitate: `nvidia` defines __CUDA_ARCH__ and `amd` does not. The
/// declarations are HIP's in both, so a ballot always has 64 bits.
enum class Pass : std::uint8_t { nvidia, amd };

/// Throws if libclang is not installed. The error says how to get it.
void require_parser();

/// Parses a unit that is already translated to HIP. `tree` is the project's root, an absolute path.
ParsedUnit parse_unit(const fs::path& tree, const Unit& unit, Pass pass);

}  // namespace assay::port
