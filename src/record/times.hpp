#pragma once

#include <optional>
#include <vector>

#include "stats/speedup.hpp"

namespace assay {

/// A kernel's time beside its baseline's. The rows of bench, port and versus all have these.
struct Times {
  std::optional<double> median_ns;
  std::optional<double> baseline_median_ns;
  std::optional<stats::Speedup> speedup;
  std::optional<stats::Verdict> verdict;
  std::vector<double> samples_ns;
};

}  // namespace assay
