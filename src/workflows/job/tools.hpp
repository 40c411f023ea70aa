// The workflows that bench does not need. They are a library of their own, which is built and
// loaded when one is first used.
#pragma once

#include "workflows/job/job_run.hpp"

namespace assay {

class Session;

struct Tools {
  Verdict (*run)(JobRun& run);
  /// For bench --explain.
  void (*explain_variants)(const Session& session, const fs::path& folder, const Observer& observer,
                           BenchRecord& record);
};

/// What that library exports as assay_tools.
using ToolsEntry = const Tools*();

/// Throws if the installation lacks them.
const Tools& load_tools();

}  // namespace assay
