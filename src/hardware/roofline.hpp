#pragma once

#include "record/hardware.hpp"

#include <optional>
#include <string>
#include <vector>

namespace assay::hardware {

/// A device's limits: those derived for it, and those measured on it, if any.
class Roofline {
 public:
  Roofline(DeviceReport device, std::vector<Ceiling> measured)
      : device_(std::move(device)), measured_(std::move(measured)) {}

  /// Gives a timed row its rates, and flags it if the device cannot go that fast.
  void apply(Result& row) const;

  /// DRAM's, then one for each precision among the rows.
  [[nodiscard]] std::vector<Roof> roofs_for(const std::vector<Result>& rows) const;

 private:
  [[nodiscard]] Rate rate_of(const Work& work, double time_ns, Precision precision) const;
  [[nodiscard]] std::optional<std::string> violation(const Work& work, double time_ns,
                                                     Precision precision) const;

  [[nodiscard]] std::optional<double> cache_limit_gbs() const;

  /// Null if it was not measured.
  [[nodiscard]] const Ceiling* best_measured(std::optional<CeilingName> name) const;
  [[nodiscard]] const Ceiling* best_measured_of_dram() const;

  DeviceReport device_;
  std::vector<Ceiling> measured_;
};

}  // namespace assay::hardware
