#include "analysis/diagnose/signals.hpp"

#include "base/text.hpp"
#include "base/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace assay::diagnose {
namespace {

// Counters from different passes disagree a little.
constexpr double max_percent = 110;

struct Meaning {
  const char* text;
  const char* unit;
};

constexpr std::array<Meaning, signal_count> meanings{{
    {"DRAM throughput", "% of peak"},
    {"L2 throughput", "% of peak"},
    {"L1 throughput", "% of peak"},
    {"shared-memory throughput", "% of peak"},
    {"arithmetic throughput", "% of peak"},
    {"the issue of loads and stores", "% of peak"},
    {"the busiest atomic unit", "% of peak"},
    {"the issue of instructions", "% of peak"},
    {"integer and logic arithmetic", "% of peak"},
    {"FP32 arithmetic", "% of peak"},
    {"FP64 arithmetic", "% of peak"},
    {"special functions and conversions", "% of peak"},
    {"matrix cores", "% of peak"},
    {"DRAM traffic", "GB/s"},
    {"DRAM bytes", "bytes"},
    {"bytes asked for", "bytes"},
    {"bytes loaded", "bytes"},
    {"L2 hit rate", "%"},
    {"what a load brings each thread", "bytes"},
    {"memory transactions over the fewest possible", "x"},
    {"L1's lookups over the fewest possible", "x"},
    {"shared-memory passes over the fewest possible", "x"},
    {"active lanes", "%"},
    {"atomics among memory requests", "%"},
    {"atomics among shared-memory passes", "%"},
    {"the busiest L2 slice over the mean", "x"},
    {"time waiting for writes to drain", "%"},
    {"local memory among L1's traffic", "%"},
    {"the profiler's estimate of the time lost to local memory", "%"},
    {"spilled registers among local memory's requests", "%"},
    {"scratch memory for each thread", "bytes"},
    {"time in which managed memory migrates", "%"},
    {"achieved occupancy", "%"},
    {"occupancy that its resources allow", "%"},
    {"the grid over the threads that the GPU can hold", "%"},
    {"multiprocessors that get a block", "%"},
    {"time waiting for memory", "%"},
    {"time waiting for shared memory or special functions", "%"},
    {"time waiting for room to queue a load or a store", "%"},
    {"time waiting at barriers and fences", "%"},
    {"time waiting for a busy arithmetic pipe", "%"},
    {"time waiting for an earlier result", "%"},
    {"time waiting for instructions to be fetched", "%"},
    {"one launch", "ns"},
    {"idle time before a launch", "ns"},
}};

void read_launch(const Sample& sample, const trace::Gpu& gpu, Signals& signals) {
  signals.set(Signal::duration, sample.duration_ns, "end - start");
  signals.set(Signal::launch_gap, sample.gap_ns, "the timeline");
  if (sample.migration_share > 0) {
    signals.set(Signal::migration_share, 100 * sample.migration_share, "the timeline");
  }
  const trace::Launch& launch = sample.launch;
  if (launch.scratch_bytes > 0) {
    signals.set(Signal::scratch_bytes, launch.scratch_bytes, "the launch's scratch size");
  }
  const double processors = gpu.info.multiprocessors;
  if (processors == 0 || launch.threads <= 0 || launch.block_threads <= 0) {
    return;
  }
  const double blocks =
      std::ceil(static_cast<double>(launch.threads) / static_cast<double>(launch.block_threads));
  signals.set(Signal::processors_used, std::min(100 * blocks / processors, 100.0),
              fmt::format("{:.0f} blocks / {} multiprocessors", blocks, processors));
  if (gpu.max_waves_per_multiprocessor > 0 && gpu.info.wave_size) {
    const double waves =
        blocks * std::ceil(static_cast<double>(launch.block_threads) / *gpu.info.wave_size);
    const double slots = processors * gpu.max_waves_per_multiprocessor;
    signals.set(Signal::grid_fill, std::min(100 * waves / slots, 100.0),
                fmt::format("{:.0f} waves / {:.0f} slots", waves, slots));
  }
}

void relate_dram_to_peak(const trace::Gpu& gpu, Signals& signals) {
  if (const auto& bytes = signals.measure(Signal::dram_bytes); bytes && signals[Signal::duration]) {
    signals.set(Signal::dram_gbs, bytes->value / signals[Signal::duration].value(),
                fmt::format("({}) / time", bytes->name));
  }
  // The lowest, which any mix of reads and writes can reach. Writes alone run up to 8% faster.
  double ceiling_gbs = 0;
  for (const Ceiling& ceiling : gpu.measured) {
    if (is_of_dram(ceiling.name) && ceiling.value) {
      ceiling_gbs = ceiling_gbs > 0 ? std::min(ceiling_gbs, *ceiling.value) : *ceiling.value;
    }
  }
  const double peak_gbs = gpu.peak_gbs.value_or(ceiling_gbs);
  if (ceiling_gbs > 0) {
    signals.attainable_dram_percent = std::min(100 * ceiling_gbs / peak_gbs, 100.0);
  }
  if (const auto& rate = signals.measure(Signal::dram_gbs); rate && peak_gbs > 0) {
    signals.set(Signal::dram, 100 * rate->value / peak_gbs,
                fmt::format("{} = {} of {} GB/s", rate->name, format_figure(rate->value),
                            format_figure(peak_gbs)));
  }
}

}  // namespace

void Signals::set(Signal signal, std::optional<double> value, const std::string& source) {
  const auto index = static_cast<std::size_t>(signal);
  if (!value || !std::isfinite(*value) || measures_.at(index)) {
    return;
  }
  const Meaning& meaning = meanings.at(index);
  const bool is_percent = meaning.unit[0] == '%';
  if (*value < 0 || (is_percent && *value > max_percent)) {
    doubts.push_back(
        fmt::format("{} comes to {} {}, which is impossible, so it was not used; its counters may "
                    "be from unlike passes",
                    source, format_figure(*value), meaning.unit));
    return;
  }
  measures_.at(index) = {meaning.text, source, is_percent ? std::min(*value, 100.0) : *value,
                         meaning.unit};
}

std::vector<Evidence> Signals::all() const {
  std::vector<Evidence> known;
  for (const auto& measure : measures_) {
    if (measure) {
      known.push_back(*measure);
    }
  }
  return known;
}

const Counter* Counters::find(Names names) {
  for (const char* name : names) {
    const auto found = sample_.counters.find(key_of(name));
    if (found == sample_.counters.end() || set_aside_.contains(found->first)) {
      continue;
    }
    if (std::isfinite(found->second.mean)) {
      signals_.used.insert(found->second.name);
      return &found->second;
    }
    signals_.doubts.push_back(fmt::format("the profiler failed to collect {}", found->second.name));
    set_aside_.insert(found->first);
  }
  return nullptr;
}

std::optional<Counters::Value> Counters::count(Names names) {
  const Counter* counter = find(names);
  return counter != nullptr ? std::optional(Value{counter->mean, counter->name}) : std::nullopt;
}

std::optional<Counters::Value> Counters::rate(Names names) {
  const Counter* counter = find(names);
  return counter != nullptr ? std::optional(Value{counter->weighted, counter->name}) : std::nullopt;
}

std::optional<Counters::Value> Counters::total(Names names) {
  double sum = 0;
  std::vector<std::string> terms;
  for (const char* name : names) {
    if (const auto term = count({name})) {
      sum += term->value;
      terms.push_back(term->name);
    }
  }
  if (terms.empty()) {
    return std::nullopt;
  }
  return Value{sum, terms.size() > 1 ? "(" + join(terms, " + ") + ")" : terms.front()};
}

void Counters::copy(Signal signal, Names names, double factor) {
  if (signals_[signal]) {
    return;
  }
  if (const auto found = rate(names)) {
    signals_.set(signal, factor * found->value, found->name);
  }
}

void Counters::divide(Signal signal, const std::optional<Value>& above,
                      const std::optional<Value>& below, double factor) {
  if (above && below && below->value > 0) {
    signals_.set(signal, factor * above->value / below->value, above->name + " / " + below->name);
  }
}

Signals signals_of(const Sample& sample, const trace::Gpu& gpu,
                   std::optional<double> stated_bytes) {
  Signals signals;
  signals.vendor = gpu.info.kind;
  signals.launch = sample.launch;
  signals.multiprocessors = gpu.info.multiprocessors;
  signals.launches = sample.launches;
  signals.launches_in_a_row = sample.launches_in_a_row;
  signals.has_counters = !sample.counters.empty();
  signals.doubts = sample.doubts;
  read_launch(sample, gpu, signals);
  Counters counters(sample, signals);
  if (signals.has_counters) {
    (gpu.info.kind == DeviceKind::hip ? read_amd_counters : read_nvidia_counters)(counters, sample,
                                                                                  gpu, signals);
  }
  signals.set(Signal::useful_bytes, stated_bytes, "--bytes");
  if (stated_bytes && !signals[Signal::dram_bytes] && !signals[Signal::dram]) {
    signals.set(Signal::dram_bytes, stated_bytes, "--bytes");
    signals.indirect.insert(Signal::dram);
  }
  relate_dram_to_peak(gpu, signals);
  return signals;
}

}  // namespace assay::diagnose
