// Interleaved rounds in random order, until the intervals are tight. Knows nothing of devices.
#pragma once

#include "stats/speedup.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace assay {

struct RoundRules {
  std::optional<std::size_t> fixed_rounds;
  double budget_seconds = 0;
  std::size_t comparisons = 1;
  double resolution_ns = 0;
  std::uint64_t seed = 0;
};

/// The times of one variant.
struct Series {
  std::optional<std::size_t> baseline;  ///< The index of the series that it is compared with.

  std::vector<double> samples_ns;  ///< One for each round; none if it dropped out.
  std::optional<stats::Speedup> speedup;
  bool converged = false;
  bool has_dropped_out = false;
};

/// One time for the series at that index, or nothing if it must drop out.
using Measure = std::function<std::optional<double>(std::size_t index)>;

void sample_rounds(std::vector<Series>& all_series, const RoundRules& rules, const Measure& measure,
                   const std::function<void()>& before_round = {});

}  // namespace assay
