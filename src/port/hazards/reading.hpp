// Parses one unit for the rules, and tells the user's own errors from those of the translation.
#pragma once

#include "base/files.hpp"
#include "port/source/project.hpp"
#include "port/syntax/tree.hpp"

#include <memory>

namespace assay::port {

struct UnitReading {
  std::set<std::string> files;  ///< The user's files that it includes, and its own.

  /// With __CUDA_ARCH__ defined. Null for a unit with no device code, which is not parsed.
  std::shared_ptr<const ParsedUnit> on_nvidia;

  std::set<Place> skipped_on_nvidia;
  std::set<Place> skipped_on_amd;
  std::optional<std::string> error;  ///< Why no compiler would accept it.
};

UnitReading read_unit_for_rules(const fs::path& tree, const Sources& sources, const Unit& unit);

}  // namespace assay::port
