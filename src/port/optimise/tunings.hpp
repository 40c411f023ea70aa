// Changes that keep a kernel's results, and may make it faster.
#pragma once

#include "port/source/project.hpp"
#include "port/syntax/code.hpp"
#include "record/diagnosis.hpp"

namespace assay::port {

struct Tuning {
  std::string program;
  std::string kernel;
  std::string kind;
  std::string description;

  /// Of a kernel's tunings with the same slot, only one can be kept.
  std::string slot;
  std::vector<Edit> edits;  ///< To the port as it was written.
};

/// Only those that are legal as far as the syntax tree shows. `tree` holds `sources`.
std::vector<Tuning> plan_tunings(const fs::path& tree, const Project& project,
                                 const Sources& sources);

/// Whether a kind of tuning is meant for this bottleneck.
bool answers(const std::string& kind, Bottleneck bottleneck);

}  // namespace assay::port
