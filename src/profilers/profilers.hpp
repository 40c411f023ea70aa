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

/// What a timeline holds.
struct Extent {
  double delay_seconds = 0;  ///< From the program's start.
  std::optional<double> duration_seconds;
  bool has_operators = false;  ///< PyTorch's, on NVIDIA.
};

ForegroundRun capture_timeline(Profiler profiler, const Command& program, const Extent& extent,
                               const fs::path& folder);

/// The same for a whole run, with no input and with its output kept.
LimitedRun capture_quietly(Profiler profiler, const Command& program, const fs::path& folder,
                           double seconds);

/// Measures what the capture library adds to the host's time for a launch and for a call, and
/// writes that beside the timeline in `folder`. Where it cannot be measured, nothing is written.
void measure_capture_cost(const fs::path& folder);

struct CounterRun {
  std::optional<std::string> obstacle;  ///< Why there are no counters, and the remedy.
  bool was_interrupted = false;
};

/// The launches that are to have counters.
struct CountedLaunches {
  std::vector<std::string> kernels;      ///< As the timeline spells them. None stands for all.
  std::vector<std::int64_t> numbers{2};  ///< From 1, among the launches of a kernel.
  bool is_by_grid = true;                ///< Each grid's launches have numbers of their own.
};

/// Runs the program again, once on NVIDIA and once a pass on AMD, where launches 2 to 4 are
/// counted. Nsight Compute's own report goes to `report`.
CounterRun capture_counters(Profiler profiler, const Command& program,
                            const std::string& architecture, const CountedLaunches& launches,
                            const fs::path& folder, const fs::path& report);

/// Runs `program` under rocprofv3, once a pass. `launches` is a range such as 2-4, or empty for
/// all.
CounterRun run_rocprof(const std::vector<std::string>& kernels, const std::string& launches,
                       const std::string& architecture, const Command& program,
                       const fs::path& folder);

/// Runs `program` under Nsight Compute, which writes `report`, its counters to `log`, and its
/// source lines to source_page_beside(log).
CounterRun run_ncu(const CountedLaunches& launches, const std::string& architecture,
                   const Command& options, const Command& program, const fs::path& log,
                   const fs::path& report);

}  // namespace assay::trace
