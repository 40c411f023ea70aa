#pragma once

#include "record/measured.hpp"

namespace assay::report {

struct Chart {
  std::string title;
  std::string caption;
  std::string svg;
  bool is_wide = true;
};

/// Those that the rows have the figures for: speedups, distributions, rooflines and sweeps.
std::vector<Chart> charts_of(const std::vector<MeasuredRow>& rows, const std::vector<Roof>& roofs);

/// For a record of tune: the search's progress, and each parameter's effect.
std::vector<Chart> tuning_charts(const BenchRecord& record);

/// The timeline, and the phases.
std::vector<Chart> charts_of(const Explanation& record);

}  // namespace assay::report
