#pragma once

#include "hardware/catalogue.hpp"
#include "record/hardware.hpp"

#include <string>
#include <vector>

namespace assay::hardware {

/// Searches the catalogue for what reproduces each claim. Two claims are also set side by side.
SpecRecord audit_claims(const Catalogue& catalogue, const std::vector<std::string>& claims);

}  // namespace assay::hardware
