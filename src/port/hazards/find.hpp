#pragma once

#include "base/files.hpp"
#include "port/hazards/hazard.hpp"
#include "port/source/project.hpp"

namespace assay::port {

struct ProgramHazards {
  Hazards hazards;
  std::vector<std::string> errors;  ///< Why it cannot be compiled, whatever the target.
};

/// `tree` holds `sources`, which are translated. There is one result for each program. A file that
/// does not parse is taken out of a program that was only guessed to hold it.
std::vector<ProgramHazards> find_hazards(const fs::path& tree, Project& project,
                                         const Sources& sources, const Platform& target,
                                         std::vector<std::string>& errors);

}  // namespace assay::port
