// Launches variants once more, in a process of their own, for a profiler or a sanitizer to watch.
#pragma once

#include "base/process.hpp"
#include "bench/plan/plan.hpp"

#include <vector>

namespace assay {

/// The hidden command. It takes one file, since a profiler stands between it and its parent.
constexpr const char* replay_command = "__replay";

enum class Replay : std::uint8_t { for_profiler, for_sanitizer };

/// Writes `file`, and returns the command that launches each row of `cases` twice.
Command prepare_replay(const std::vector<Case>& cases, const std::string& device,
                       const Settings& settings, Replay purpose, const fs::path& file);

void serve_replay(const fs::path& file);

}  // namespace assay
