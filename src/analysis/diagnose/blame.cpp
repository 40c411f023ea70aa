#include "analysis/diagnose/blame.hpp"

#include "analysis/diagnose/traits.hpp"

#include <algorithm>
#include <map>

namespace assay::diagnose {
namespace {

using trace::LineCount;

constexpr std::size_t most_lines = 3;
constexpr double least_share = 0.1;
constexpr std::size_t most_text_bytes = 400;

struct Measure {
  LineCount count;
  const char* text;
};

constexpr Measure by_samples{LineCount::samples, "the threads' time"};

Measure measure_for(Bottleneck verdict, const Signals& signals) {
  switch (verdict) {
    case Bottleneck::uncoalesced_access:
      return {LineCount::excess_sectors, "the wasted transactions"};
    case Bottleneck::bank_conflicts: return {LineCount::excess_passes, "the wasted passes"};
    case Bottleneck::divergence: return {LineCount::idle_lanes, "the idle lanes"};
    case Bottleneck::register_spill: return {LineCount::local_sectors, "local memory's traffic"};
    case Bottleneck::atomic_contention: return {LineCount::atomics, "the atomics"};
    case Bottleneck::compute:
      // A slow pipe is kept busy by few instructions.
      if (const auto pipe = busiest_pipe(signals);
          pipe == Signal::issue || pipe == Signal::integer_pipe) {
        return {LineCount::instructions, "the instructions"};
      }
      return by_samples;
    case Bottleneck::dram_bandwidth:
    case Bottleneck::cache_bandwidth: return {LineCount::transactions, "the memory transactions"};
    default: break;
  }
  if (longest_stall(signals) == Signal::barrier_wait) {
    return {LineCount::barrier_samples, "the time at barriers"};
  }
  return by_samples;
}

std::vector<BlamedLine> heaviest_lines(const std::vector<const trace::SourceLine*>& lines,
                                       const Measure& measure) {
  std::map<std::pair<std::string_view, std::int64_t>, std::size_t> places;
  std::vector<BlamedLine> blamed;
  double whole = 0;
  for (const trace::SourceLine* line : lines) {
    const auto [place, is_new] = places.try_emplace({line->file, line->number}, blamed.size());
    if (is_new) {
      blamed.push_back(
          {line->file, line->number, line->text.substr(0, most_text_bytes), 0, measure.text});
    }
    blamed[place->second].share += (*line)[measure.count];
    whole += (*line)[measure.count];
  }
  if (whole <= 0) {
    return {};
  }
  std::ranges::stable_sort(blamed, std::greater(), &BlamedLine::share);
  blamed.resize(std::min(blamed.size(), most_lines));
  for (BlamedLine& line : blamed) {
    line.share /= whole;
  }
  while (blamed.size() > 1 && blamed.back().share < least_share) {
    blamed.pop_back();
  }
  return blamed;
}

}  // namespace

void blame_lines(const std::vector<const trace::SourceLine*>& lines, const Signals& signals,
                 Diagnosis& diagnosis) {
  if (diagnosis.verdict == Bottleneck::launch_overhead) {
    return;
  }
  diagnosis.lines = heaviest_lines(lines, measure_for(diagnosis.verdict, signals));
  if (diagnosis.lines.empty()) {
    diagnosis.lines = heaviest_lines(lines, by_samples);
  }
  if (!lines.empty() || !signals.has_counters) {
    return;
  }
  diagnosis.how_to_get_lines =
      signals.vendor == DeviceKind::hip
          ? "Build with -g, and add the CSV of rocprofv3's PC sampling, with --kernel-trace. AMD "
            "warns that this beta feature can freeze the GPU."
          : "Build with -lineinfo. Then run assay profile --counters, or explain the report of ncu "
            "--set full --import-source yes.";
}

}  // namespace assay::diagnose
