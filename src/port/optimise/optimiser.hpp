// Tries changes one at a time, and keeps those that are right and measure faster.
#pragma once

#include "port/optimise/tunings.hpp"
#include "profilers/versus.hpp"
#include "record/explanation.hpp"

namespace assay::port {

/// What the optimiser asks of a machine about one program. A version is given as its sources.
class Judge {
 public:
  virtual ~Judge() = default;

  /// Why it is wrong on this machine's GPU, if there is one.
  virtual std::optional<std::string> fault_here(const Files& version) = 0;

  /// Why it is wrong on the target. That takes longer, so it is asked last.
  virtual std::optional<std::string> fault_on_target(const Files& version) = 0;

  /// The other three need a GPU, and versions that are right on it.
  [[nodiscard]] virtual bool can_time() const = 0;
  virtual diagnose::TimedRun time(const Files& version) = 0;
  virtual diagnose::PairedTimes pair(const Files& before, const Files& after) = 0;
  virtual std::vector<KernelReport> diagnose(const Files& version) = 0;
};

/// A program of the user's that proposes rewrites.
struct OutsideOptimiser {
  std::string command;
  int tries = 3;
  std::string architecture;
};

struct Optimised {
  Files files;
  std::vector<TunedChange> changes;

  /// With no GPU: an outside rewrite that is right.
  std::optional<Files> suggestion;
};

/// `tunings` are edits to `start`.
Optimised optimise(const std::string& program, const Files& start,
                   const std::vector<Tuning>& tunings,
                   const std::optional<OutsideOptimiser>& outside, Judge& judge,
                   const Observer& observer);

}  // namespace assay::port
