// A program of the user's that proposes rewrites, as `--optimizer COMMAND` names it.
#pragma once

#include "port/source/text.hpp"
#include "record/explanation.hpp"
#include "record/port.hpp"

namespace assay::port {

struct OutsideOptimiser {
  std::string command;
  int tries = 3;
  std::string architecture;
};

/// What the outside optimiser is told before a try.
struct RewriteRequest {
  int try_number;
  std::string program;
  std::optional<std::string> device;  ///< Nothing without a GPU.
  const Files& files;
  const std::vector<KernelReport>& kernels;
  const std::vector<TunedChange>& changes;  ///< All that were tried so far, with their outcomes.
};

struct ProposedRewrite {
  Files files;
  std::string description;
  std::optional<std::string> failure;  ///< Why the command gave no files.
};

/// Runs the command on a copy of the files, with the request as JSON on its standard input.
ProposedRewrite ask_for_rewrite(const OutsideOptimiser& optimiser, const RewriteRequest& request);

}  // namespace assay::port
