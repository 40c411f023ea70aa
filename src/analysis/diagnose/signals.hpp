// The few figures that a diagnosis needs, the same for every vendor and profiler.
#pragma once

#include "analysis/diagnose/sample.hpp"

#include <array>
#include <initializer_list>
#include <optional>
#include <set>
#include <string>

namespace assay::diagnose {

enum class Signal : std::uint8_t {
  // How busy each unit is, in percent of its peak.
  dram,
  l2,
  l1,
  shared,
  compute,      ///< The busiest of the pipes below, or of the issue of instructions.
  load_store,   ///< The pipe that issues loads and stores.
  atomic_unit,  ///< The busiest of L2's.

  // The parts of `compute`.
  issue,
  integer_pipe,
  fp32_pipe,
  fp64_pipe,
  special_pipe,
  matrix_pipe,

  dram_gbs,
  dram_bytes,
  useful_bytes,  ///< What the threads asked global memory for.
  loaded_bytes,  ///< What their loads brought, waste included.
  l2_hits,
  load_width,

  // Waste.
  access_waste,
  line_waste,  ///< L1 looks up one line at a time, however little of it is wanted.
  bank_ways,
  active_lanes,
  atomic_share,
  shared_atomic_share,
  hot_spot,
  drain_share,
  local_share,
  local_cost,
  spill_share,
  scratch_bytes,
  migration_share,

  // Parallelism.
  occupancy,
  occupancy_limit,
  grid_fill,
  processors_used,

  // What the threads wait for.
  memory_wait,
  shared_wait,
  queue_wait,
  barrier_wait,
  pipe_wait,
  result_wait,
  fetch_wait,

  duration,
  launch_gap,
};
constexpr std::size_t signal_count = static_cast<std::size_t>(Signal::launch_gap) + 1;

/// The share of a unit's peak that a well-made kernel reaches, unless a ceiling was measured.
constexpr double attainable_percent = 90;

/// What keeps more blocks from being resident on a multiprocessor.
enum class Resource : std::uint8_t { block_slots, registers, shared_memory, warp_slots };

struct Residency {
  Resource limit = Resource::warp_slots;
  std::int64_t blocks = 0;
  std::int64_t warp_slots = 0;  ///< Of a multiprocessor.
};

class Signals {
 public:
  [[nodiscard]] const std::optional<Evidence>& measure(Signal signal) const {
    return measures_.at(static_cast<std::size_t>(signal));
  }
  std::optional<double> operator[](Signal signal) const {
    const auto& found = measure(signal);
    return found ? std::optional(found->value) : std::nullopt;
  }

  /// Does nothing if the signal is known already, so better sources go first. A value that cannot
  /// be right becomes a doubt instead.
  void set(Signal signal, std::optional<double> value, const std::string& source);

  [[nodiscard]] std::vector<Evidence> all() const;

  DeviceKind vendor = DeviceKind::cpu;
  trace::Launch launch;
  int multiprocessors = 0;
  std::optional<Residency> residency;
  std::int64_t launches = 0;
  double launches_in_a_row = 1;
  bool has_counters = false;
  double attainable_dram_percent = attainable_percent;
  std::set<Signal> indirect;   ///< Inferred from something that only suggests them.
  std::set<std::string> used;  ///< The counters that were read.
  std::vector<std::string> doubts;

 private:
  std::array<std::optional<Evidence>, signal_count> measures_;
};

/// Gives the vendors' code a sample's counters, without those that are dead or impossible.
class Counters {
 public:
  using Names = std::initializer_list<const char*>;

  struct Value {
    double value = 0;
    std::string name;
  };

  Counters(const Sample& sample, Signals& signals) : sample_(sample), signals_(signals) {}

  /// The mean for one launch of the first of `names` that there is.
  std::optional<Value> count(Names names);

  /// The same for a percentage or a ratio, weighted by time.
  std::optional<Value> rate(Names names);

  /// The sum of those that there are.
  std::optional<Value> total(Names names);

  /// Sets a signal to a percentage or a ratio.
  void copy(Signal signal, Names names, double factor = 1);

  /// Sets a signal to `factor` times one count over another.
  void divide(Signal signal, const std::optional<Value>& above, const std::optional<Value>& below,
              double factor = 1);

  void set_aside(const std::string& key) { set_aside_.insert(key); }

 private:
  const Counter* find(Names names);

  const Sample& sample_;
  Signals& signals_;
  std::set<std::string> set_aside_;
};

void read_nvidia_counters(Counters& counters, const Sample& sample, const trace::Gpu& gpu,
                          Signals& signals);
void read_nvidia_pipes(Counters& counters, const trace::Gpu& gpu, Signals& signals);
void read_nvidia_stalls(Counters& counters);
void read_nvidia_residency(Counters& counters, const trace::Gpu& gpu, Signals& signals);
void read_amd_counters(Counters& counters, const Sample& sample, const trace::Gpu& gpu,
                       Signals& signals);

/// `stated_bytes` stands in for DRAM counters where there are none.
Signals signals_of(const Sample& sample, const trace::Gpu& gpu,
                   std::optional<double> stated_bytes = std::nullopt);

}  // namespace assay::diagnose
