// Runs a program under whichever profiler suits this machine's GPU.
#pragma once

#include "base/process.hpp"
#include "record/terms.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace assay::trace {

std::optional<fs::path> find_rocprof();

/// Throws, with the remedy, if `wanted` or else any profiler cannot be used here.
Profiler choose_profiler(std::optional<Profiler> wanted);

/// From the program's start.
struct Window {
  double delay_seconds = 0;
  std::optional<double> duration_seconds;
};

ForegroundRun capture_timeline(Profiler profiler, const Command& program, const Window& window,
                               const fs::path& folder);

/// The same for a whole run, with no input and with its output kept.
LimitedRun capture_quietly(Profiler profiler, const Command& program, const fs::path& folder,
                           double seconds);

struct CounterRun {
  std::optional<std::string> obstacle;  ///< Why there are no counters, and the remedy.
  bool was_interrupted = false;
};

/// Runs the program again, once on NVIDIA and once a pass on AMD, for the later launches of
/// `kernels`, which are spelled as in the timeline.
CounterRun capture_counters(Profiler profiler, const Command& program,
                            const std::string& architecture,
                            const std::vector<std::string>& kernels, const fs::path& folder);

/// Runs `program` under Nsight Compute, which writes `log`, for the second launch of each shape of
/// `kernels`. Their names are mangled, and none stands for all.
CounterRun run_ncu(const std::vector<std::string>& kernels, const Command& options,
                   const Command& program, const fs::path& log);

}  // namespace assay::trace
