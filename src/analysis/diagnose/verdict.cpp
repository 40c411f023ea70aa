#include "analysis/diagnose/verdict.hpp"

#include "analysis/diagnose/advice.hpp"
#include "analysis/diagnose/prediction.hpp"
#include "analysis/diagnose/rules.hpp"
#include "analysis/diagnose/traits.hpp"

#include <algorithm>

namespace assay::diagnose {
namespace {

using enum Bottleneck;
using S = Signal;

std::optional<Signal> first_known(const std::vector<Signal>& candidates, const Signals& signals) {
  const auto known =
      std::ranges::find_if(candidates, [&](Signal signal) { return signals[signal].has_value(); });
  return known != candidates.end() ? std::optional(*known) : std::nullopt;
}

std::optional<Signal> primary_signal(const Rule& rule, const Signals& signals) {
  if (rule.cause == low_parallelism) {
    if (below(signals, S::processors_used, 50)) {
      return S::processors_used;
    }
    if (is_grid_too_small(signals)) {
      return S::grid_fill;
    }
    return signals[S::occupancy_limit] ? S::occupancy_limit
                                       : first_known({S::occupancy, S::grid_fill}, signals);
  }
  if (rule.cause == atomic_contention && above(signals, S::shared_atomic_share, 50) &&
      !above(signals, S::atomic_unit, 15)) {
    return S::shared_atomic_share;
  }
  if (rule.cause == compute) {
    return busiest_pipe(signals).value_or(S::compute);
  }
  if (const auto stall = longest_stall(signals); stall && rule.cause == latency) {
    return stall;
  }
  const auto known = first_known(rule.counters, signals);
  return known ? known : busiest_of(rule.units, signals);
}

std::optional<Signal> signal_that_rules_out(Bottleneck rival, const Signals& signals) {
  const Rule& rule = rule_for(rival);
  const auto signal = primary_signal(rule, signals);
  if (!signal || !signals[*signal] || shows(rival, signals)) {
    return std::nullopt;
  }
  // A unit's load says nothing of a waste, and another unit's nothing of DRAM.
  const bool is_direct = is_waste(rival) ? first_known(rule.counters, signals).has_value()
                                         : rival != dram_bandwidth || signal == S::dram;
  // Low occupancy rules nothing out, even where large tiles excuse it.
  const bool is_only_excused = rival == low_parallelism && below(signals, *signal, 50);
  return is_direct && !is_only_excused ? signal : std::nullopt;
}

Corroboration corroborate(const Rule& rule, Signal primary, const Signals& signals) {
  Corroboration corroboration;
  std::optional<Signal> figure = busiest_of(rule.units, signals);
  if (rule.cause == launch_overhead && signals[S::launch_gap]) {
    figure = S::launch_gap;
  }
  if (figure == primary && primary == S::dram && signals[S::dram_gbs]) {
    figure = S::dram_gbs;
  }
  if (figure) {
    corroboration.figure = signals.measure(*figure);
  }
  for (const Bottleneck rival : rule.rivals) {
    const auto healthy = signal_that_rules_out(rival, signals);
    if (healthy && healthy != primary) {
      corroboration.healthy = signals.measure(*healthy);
      corroboration.rules_out = rival;
      break;
    }
  }
  return corroboration;
}

std::vector<std::string> lacks_of(const Diagnosis& diagnosis, Signal primary,
                                  const Signals& signals) {
  std::vector<std::string> lacks;
  const auto note = [&](bool is_lacking, const char* what) {
    if (is_lacking) {
      lacks.emplace_back(what);
    }
  };
  const Bottleneck verdict = diagnosis.verdict;
  const bool is_inferred = (verdict == atomic_contention && primary != S::atomic_unit &&
                            primary != S::shared_atomic_share) ||
                           primary == S::local_cost || primary == S::scratch_bytes ||
                           (signals.indirect.contains(primary) && primary != S::l1);
  note(is_inferred, "a counter that measures the cause directly");
  note(!diagnosis.corroboration.value().figure, "a figure against the ceiling");
  note(!diagnosis.corroboration.value().healthy, "a counter that rules out a rival cause");
  note(!diagnosis.predicted_speedup, "the figures for a prediction");
  const bool rests_on_no_waste =
      verdict == dram_bandwidth || verdict == cache_bandwidth || verdict == latency;
  note(rests_on_no_waste && !signals[S::access_waste], "a counter for coalescing");
  note(verdict == compute && !signals[S::active_lanes], "a counter for divergence");
  const auto stall = longest_stall(signals);
  note(verdict == latency && stall && below(signals, *stall, 25),
       "a sign of what its threads wait for");
  return lacks;
}

}  // namespace

Diagnosis diagnose(const Signals& signals) {
  Diagnosis diagnosis{.launches = signals.launches,
                      .verdict = choose_verdict(signals),
                      .doubts = signals.doubts,
                      .figures = signals.all()};
  diagnosis.symptoms = symptoms_beside(diagnosis.verdict, signals);
  if (diagnosis.verdict == undetermined) {
    diagnosis.lacks = {signals.has_counters ? "the counters that tell the causes apart"
                                            : "counters"};
    return diagnosis;
  }
  const Rule& rule = rule_for(diagnosis.verdict);
  const Signal primary = primary_signal(rule, signals).value();
  diagnosis.counter = signals.measure(primary);
  diagnosis.corroboration = corroborate(rule, primary, signals);
  diagnosis.fix = advice_for(rule.cause, signals);
  diagnosis.predicted_speedup = predict_speedup(rule.cause, signals);
  if (diagnosis.predicted_speedup) {
    const Outlook outlook = outlook_for(rule.cause, *diagnosis.predicted_speedup, signals);
    diagnosis.is_upper_bound = outlook.is_upper_bound;
    diagnosis.predicted_range = outlook.range;
  }
  diagnosis.lacks = lacks_of(diagnosis, primary, signals);
  diagnosis.is_hypothesis = !diagnosis.lacks.empty();
  return diagnosis;
}

}  // namespace assay::diagnose
