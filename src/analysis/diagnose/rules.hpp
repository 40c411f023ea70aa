// Which cause a kernel's figures point to.
#pragma once

#include "analysis/diagnose/signals.hpp"

namespace assay::diagnose {

struct Rule {
  Bottleneck cause;
  bool (*applies)(const Signals&);
  std::vector<Signal> counters;  ///< The first that is known is the primary one.
  std::vector<Signal> units;     ///< What the cause loads. The busiest corroborates.
  std::vector<Bottleneck> rivals;
};

/// Every cause but `undetermined` has one.
const Rule& rule_for(Bottleneck cause);

/// Whether the cause is work that need not be done, such as a bank conflict, and not a limit of
/// the hardware.
bool is_waste(Bottleneck cause);

/// The unit with the highest load, if the load of any is known.
std::optional<Signal> busiest_of(const std::vector<Signal>& units, const Signals& signals);

/// Whether a fault is there, whether or not it is what limits the kernel.
bool shows(Bottleneck cause, const Signals& signals);

Bottleneck choose_verdict(const Signals& signals);

/// The other faults that are there, and the units that the verdict's cause saturates.
std::vector<Bottleneck> symptoms_beside(Bottleneck verdict, const Signals& signals);

}  // namespace assay::diagnose
