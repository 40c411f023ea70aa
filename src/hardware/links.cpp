#include "hardware/links.hpp"

#include <algorithm>
#include <array>

namespace assay::hardware {

bool goes_through_host(std::string_view link_type) {
  // ROCm's PCIE does not say whether there is a switch; its route is by way of the host's node.
  constexpr std::array by_host{"PHB", "NODE", "SYS", "SOC", "PCIE"};
  return std::ranges::find(by_host, link_type) != by_host.end();
}

}  // namespace assay::hardware
