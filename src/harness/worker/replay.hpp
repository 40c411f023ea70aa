// Launches variants once more, in a process of their own, for a profiler or a sanitizer to watch.
#pragma once

#include "base/process.hpp"
#include "harness/plan/plan.hpp"

#include <vector>

namespace assay {

/// In this role the worker takes one file, since a profiler stands between it and its parent.
constexpr const char* replaying_role = "replay";

enum class Replay : std::uint8_t { for_profiler, for_sanitizer };

/// Writes `file`, and returns the command that launches each row of `cases` twice.
Command prepare_replay(const std::vector<Case>& cases, const std::string& device,
                       const Settings& settings, Replay purpose, const fs::path& file);

void serve_replay(const fs::path& file, PythonHost* python = nullptr);

}  // namespace assay
