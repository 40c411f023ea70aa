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

/// The timeline, and the phases.
std::vector<Chart> charts_of(const Explanation& record);

}  // namespace assay::report
