// Two kernels side by side.
#pragma once

#include "analysis/diagnose/signals.hpp"

namespace assay::diagnose {

struct Examined {
  KernelReport report;
  Signals signals;
  std::vector<CounterSummary> counters;  ///< All of them.
  std::string source;
};

/// Goes from the slower to the faster, whichever is named first.
KernelComparison compare(const Examined& one, const Examined& other);

}  // namespace assay::diagnose
