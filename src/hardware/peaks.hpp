// A device's limits, derived from what it reports. Never a guess: unknown means unavailable.
#pragma once

#include "hardware/catalogue.hpp"
#include "record/hardware.hpp"

#include <span>
#include <string_view>

namespace assay::hardware {

enum class Unit : std::uint8_t { vector, packed, matrix };

/// One precision on one kind of unit.
struct Engine {
  PeakKind peak;
  std::string_view label;
  std::string_view precision;
  Unit unit;

  /// The catalogue's column for its quoted rate; "opc_" before it gives operations per clock.
  [[nodiscard]] std::string column() const;
};

std::span<const Engine> engines();

/// For a real device, from its own size and clocks.
DeviceReport derive_peaks(const Catalogue& catalogue, const DeviceInfo& device);

/// For one die of a part.
DeviceReport derive_peaks(const Part& part);

/// One way, to one peer, over `links` links of the part, or over all that reach one peer.
std::optional<double> link_one_way_gbs(const Part& part, std::optional<int> links = std::nullopt);

}  // namespace assay::hardware
