// What a program prints of its device differs between vendors, with no fault in the port.
#pragma once

#include "port/source/text.hpp"

namespace assay::port {

/// The opening words of each printf that prints the device's properties and nothing else.
std::vector<std::string> device_labels(const Sources& sources);

}  // namespace assay::port
