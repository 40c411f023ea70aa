// Turns what the runtime has found into what the user is told.
#pragma once

#include "base/files.hpp"
#include "lanes/fault.hpp"

#include <vector>

namespace assay::lanes {

/// A line at which races are known, and are not to count as faults.
struct AcceptedLine {
  fs::path file;  ///< The end of a path.
  unsigned line = 0;
};

/// Reads FILE:LINE, or throws.
AcceptedLine parse_accepted_line(const std::string& text);

struct SortedFindings {
  std::vector<Finding> faults;
  std::vector<Finding> warnings;
  std::vector<Finding> accepted;
};

/// Keeps one finding for each pair of lines, the gravest, and puts them in the order of the source.
/// A race or a warning of one is accepted by `lines`, or by the comment `assay: accept-race` on
/// either of its lines or alone on the line above.
SortedFindings sort_findings(std::vector<Finding> findings,
                             const std::vector<AcceptedLine>& lines = {});

/// Gives the host's accesses their files and lines, from the program's debugging information.
void locate_host_accesses(std::vector<Finding>& findings, const fs::path& program);

}  // namespace assay::lanes
