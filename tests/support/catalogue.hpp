#pragma once

#include "hardware/catalogue.hpp"

namespace assay::test {

inline const hardware::Catalogue catalogue =
    hardware::parse_catalogue(hardware::built_in_catalogue, "");

}  // namespace assay::test
