#include "analysis/diagnose/comparison.hpp"

#include "analysis/diagnose/rules.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace assay::diagnose {
namespace {

using enum Bottleneck;

constexpr double least_movement = 1.2;
constexpr double least_percentage_points = 3;
constexpr std::size_t max_moved_counters = 12;

/// Each fault, and the figure without which its absence means nothing.
constexpr std::array<std::pair<Bottleneck, Signal>, 7> faults{{
    {bank_conflicts, Signal::bank_ways},
    {uncoalesced_access, Signal::access_waste},
    {divergence, Signal::active_lanes},
    {atomic_contention, Signal::dram},
    {register_spill, Signal::dram},
    {low_parallelism, Signal::duration},
    {launch_overhead, Signal::duration},
}};

std::optional<std::int64_t> launch_ns(const KernelReport& kernel) {
  return kernel.median_ns || !kernel.total_ns ? kernel.median_ns : *kernel.total_ns / kernel.count;
}

/// The faults that `from` has and `to` has not. Only a waste counts without being the verdict.
std::vector<Bottleneck> faults_lost(const Examined& from, const Examined& to) {
  std::vector<Bottleneck> lost;
  for (const auto& [fault, witness] : faults) {
    const bool was_there = witness == Signal::duration ? from.report.diagnosis.verdict == fault
                                                       : shows(fault, from.signals);
    if (was_there && to.signals[witness] && !shows(fault, to.signals)) {
      lost.push_back(fault);
    }
  }
  return lost;
}

double movement_of(const MovedFigure& figure) {
  const auto [least, most] = std::minmax({std::abs(figure.before), std::abs(figure.after)});
  const bool is_percentage = figure.unit.starts_with('%') || contains(figure.name, "pct");
  if (most == 0 || (is_percentage && most - least < least_percentage_points)) {
    return 1;
  }
  // Adding one keeps a count that goes from 0 to 3 behind one that goes from millions to thousands.
  return is_percentage || figure.unit.empty() ? (most + 1) / (least + 1)
                                              : most / std::max(least, 1e-9);
}

void keep_the_most_moved(std::vector<MovedFigure>& figures, std::size_t count) {
  std::erase_if(figures,
                [](const MovedFigure& figure) { return movement_of(figure) < least_movement; });
  std::ranges::stable_sort(figures, std::greater(), movement_of);
  figures.resize(std::min(figures.size(), count));
}

std::string summary_of(const KernelComparison& comparison) {
  std::vector<std::string> changes;
  for (const auto& [causes, change] :
       {std::pair{&comparison.removed, "removed"}, {&comparison.added, "added"}}) {
    for (const Bottleneck cause : *causes) {
      changes.push_back(replace_all(name_of(cause), "-", " ") + " " + change);
    }
  }
  return changes.empty() ? "no fault is seen to come or go" : join(changes, ", ");
}

}  // namespace

KernelComparison compare(const Examined& one, const Examined& other) {
  const bool are_timed = launch_ns(one.report) > 0 && launch_ns(other.report) > 0;
  const bool is_one_slower = are_timed
                                 ? launch_ns(one.report) > launch_ns(other.report)
                                 : faults_lost(one, other).size() > faults_lost(other, one).size();
  const Examined& before = is_one_slower ? one : other;
  const Examined& after = is_one_slower ? other : one;
  const auto describe = [](const Examined& side) {
    return ComparedKernel{side.report.name, side.report.short_name, side.source,
                          launch_ns(side.report), side.report.diagnosis.verdict};
  };
  KernelComparison comparison{.before = describe(before),
                              .after = describe(after),
                              .removed = faults_lost(before, after),
                              .added = faults_lost(after, before)};
  if (are_timed) {
    comparison.speedup = static_cast<double>(comparison.before.median_ns.value()) /
                         static_cast<double>(comparison.after.median_ns.value());
  }
  comparison.summary = summary_of(comparison);

  for (std::size_t index = 0; index < signal_count; ++index) {
    const auto& earlier = before.signals.measure(static_cast<Signal>(index));
    if (const auto later = after.signals[static_cast<Signal>(index)]; earlier && later) {
      comparison.figures.push_back({earlier->meaning, earlier->unit, earlier->value, *later});
    }
  }
  std::map<std::string_view, double> later_counters;
  for (const CounterSummary& counter : after.counters) {
    later_counters[counter.name] = counter.mean;
  }
  for (const CounterSummary& counter : before.counters) {
    // A metric's minimum, maximum and mean move with its sum.
    const bool is_echo = !before.signals.used.contains(counter.name) &&
                         (contains(counter.name, ".min") || contains(counter.name, ".max") ||
                          contains(counter.name, "pcsamp") || counter.name.ends_with(']'));
    if (const auto later = later_counters.find(counter.name);
        later != later_counters.end() && !is_echo) {
      comparison.counters.push_back({counter.name, "", counter.mean, later->second});
    }
  }
  keep_the_most_moved(comparison.figures, signal_count);
  keep_the_most_moved(comparison.counters, max_moved_counters);
  return comparison;
}

}  // namespace assay::diagnose
