// Two whole programs, timed against each other kernel by kernel.
#pragma once

#include <assay/api/context.hpp>
#include "profilers/profilers.hpp"
#include "record/port.hpp"

#include <map>

namespace assay::diagnose {

struct VersusOptions {
  Profiler profiler = Profiler::cupti;
  std::size_t rounds = 10;
  double time_limit_seconds = 60;

  /// For the numbers that they print. Absent: the caller has checked both programs already.
  std::optional<double> tolerance;
};

struct KernelTotal {
  double total_ns = 0;
  std::int64_t launches = 0;
  std::string shape;  ///< Of its longest launch.
};

struct TimedRun {
  std::map<std::string, KernelTotal> kernels;  ///< By their short names.
  std::string output;
  DeviceInfo device;

  [[nodiscard]] double total_ns() const;
};

/// Throws if the program fails or launches nothing.
TimedRun time_program(const Command& program, const VersusOptions& options);

struct PairedTimes {
  std::vector<KernelTimes> kernels;  ///< Those of the baseline, the longest first, and then others.
  KernelTimes total;
  DeviceInfo device;

  /// In what they print. Then no time is given.
  std::optional<std::string> difference;
};

/// After one run of each to warm up, they run in turns, and each round swaps their order.
PairedTimes pair_programs(const Command& baseline, const Command& variant,
                          const VersusOptions& options, const Observer& observer);

}  // namespace assay::diagnose
