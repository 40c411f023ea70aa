// The three ways to a device record: a name, a saved listing, and what a machine reports.
#pragma once

#include "hardware/catalogue.hpp"
#include "record/hardware.hpp"

namespace assay::hardware {

DeviceRecord survey_model(const Catalogue& catalogue, const std::string& name);

/// `model`, if not null, is the part that a topology's GPUs are.
DeviceRecord survey_listing(const Catalogue& catalogue, const fs::path& file, const Part* model);

DeviceRecord survey_devices(const Catalogue& catalogue, const std::vector<DeviceInfo>& devices,
                            std::optional<Topology> topology);

}  // namespace assay::hardware
