// The timeline's launches, kernel by kernel.
#pragma once

#include "analysis/diagnose/time_groups.hpp"
#include "analysis/diagnose/timeline.hpp"

#include <map>
#include <string>
#include <vector>

namespace assay::diagnose {

/// The launches of one kernel that have one grid and block.
struct ShapeTotals {
  trace::Launch launch;
  std::int64_t count = 0;
  std::int64_t total_ns = 0;
  /// The number, from 1 and over all of the kernel's shapes, of this shape's first launch. The
  /// kernel's very first launch is passed over, and 0 means that there was no other.
  std::int64_t repeat = 0;
  std::vector<TimeGroup> groups;  ///< Empty unless the launches' times fall into several.
};

using ShapeKey = decltype(trace::Launch().shape());

struct Kernel {
  KernelReport report;   ///< Without counters or a diagnosis.
  std::string spelling;  ///< As the timeline has it, mangled or not.
  std::map<ShapeKey, ShapeTotals> shapes;
  std::optional<double> gap_ns;  ///< Mean idle time before a launch.
  double launches_in_a_row = 1;  ///< Mean, with no other work and no synchronisation between them.
  double migration_share =
      0;  ///< Of its time, from the first to the last migration of each launch.

  /// The shape that takes the most time, or else the most launches.
  [[nodiscard]] const ShapeTotals& main_shape() const;
};

/// The longest first.
std::vector<Kernel> list_kernels(const trace::Recording& recording, const Breakdown& breakdown);

/// The indices of the names that a user means: those equal to `pattern`, else those whose function
/// has that name, else those that contain it. It may hold * and ?, and ignores letter case.
std::vector<std::size_t> match_names(const std::vector<std::string>& names,
                                     const std::string& pattern);

std::vector<std::size_t> match_kernels(const std::vector<Kernel>& kernels,
                                       const std::string& pattern);

}  // namespace assay::diagnose
