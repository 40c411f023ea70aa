#pragma once

#include <string_view>

namespace assay::hardware {

/// Whether a link of this type passes through a processor's PCIe root or between processors.
bool goes_through_host(std::string_view link_type);

}  // namespace assay::hardware
