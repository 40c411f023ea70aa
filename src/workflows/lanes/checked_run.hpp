// Runs a whole program in the lane model, and gathers what its checks find.
#pragma once

#include "base/process.hpp"
#include "lanes/compile.hpp"
#include "lanes/findings.hpp"
#include "lanes/protocol.hpp"

#include <assay/api/context.hpp>

namespace assay {

struct ProgramRunOptions {
  lanes::Compilation compilation;
  Command arguments;
  std::size_t check_mib = lanes::protocol::usual_limit_mib;  ///< Zero turns the checks off.
  std::vector<lanes::AcceptedLine> accepted_lines;
  std::optional<fs::path> report;
};

/// The program has the caller's input and output, and the observer is told of the findings. Returns
/// the wait status to end with: the program's own, unless there is a race or an unwritten read.
int run_in_lane_model(const ProgramRunOptions& options, const Observer& observer);

}  // namespace assay
