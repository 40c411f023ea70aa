#include "profilers/versus.hpp"

#include "analysis/trace/names.hpp"
#include "analysis/trace/recording.hpp"
#include "base/collect.hpp"
#include "base/error.hpp"
#include "base/outputs.hpp"
#include "base/text.hpp"
#include "stats/stopping.hpp"
#include "stats/summary.hpp"

#include <algorithm>
#include <set>

namespace assay::diagnose {
namespace {

using TimedRuns = std::vector<TimedRun>;

/// Empty unless every run has launched it.
std::vector<double> samples_of(const TimedRuns& runs, const std::string& kernel) {
  std::vector<double> samples;
  for (const TimedRun& run : runs) {
    const auto found = run.kernels.find(kernel);
    if (found == run.kernels.end() || found->second.total_ns <= 0) {
      return {};
    }
    samples.push_back(found->second.total_ns);
  }
  return samples;
}

void add_verdict(KernelTimes& row, double alpha) {
  row.status = PortStatus::pass;
  if (!row.baseline_samples_ns.empty()) {
    row.baseline_median_ns = stats::median(row.baseline_samples_ns);
  }
  if (!row.samples_ns.empty()) {
    row.median_ns = stats::median(row.samples_ns);
  }
  if (row.baseline_median_ns && row.median_ns) {
    row.speedup =
        stats::paired_speedup(row.baseline_samples_ns, row.samples_ns, alpha, timestamp_tick_ns);
    row.verdict = stats::verdict_of(*row.speedup);
  } else {
    row.notes.emplace_back(row.median_ns ? "the baseline does not always launch it"
                                         : "only the baseline always launches it");
  }
}

KernelTimes row_of(const std::string& kernel, const TimedRuns& baseline, const TimedRuns& variant) {
  const auto total_in = [&](const TimedRuns& runs) {
    return runs.front().kernels.contains(kernel) ? runs.front().kernels.at(kernel) : KernelTotal();
  };
  const KernelTotal before = total_in(baseline);
  const KernelTotal after = total_in(variant);
  KernelTimes row{.kernel = kernel,
                  .shape = after.launches > 0 ? after.shape : before.shape,
                  .launches = after.launches > 0 ? after.launches : before.launches};
  row.baseline_samples_ns = samples_of(baseline, kernel);
  row.samples_ns = samples_of(variant, kernel);
  if (before.launches > 0 && before.shape != row.shape) {
    row.notes.push_back("the baseline's shape is " + before.shape);
  }
  if (before.launches > 0 && before.launches != row.launches) {
    row.notes.push_back(fmt::format("the baseline launches it {} times", before.launches));
  }
  return row;
}

}  // namespace

double TimedRun::total_ns() const {
  double total = 0;
  for (const auto& [name, kernel] : kernels) {
    total += kernel.total_ns;
  }
  return total;
}

TimedRun time_program(const Command& program, const VersusOptions& options) {
  const TemporaryFolder folder;
  LimitedRun process =
      trace::capture_quietly(options.profiler, program, folder.path(), options.time_limit_seconds);
  if (process.status != 0) {
    throw Error(Verdict::check_failed,
                fmt::format("{} {}, so it gets no time\n{}", program.back(),
                            process.stop.value_or(describe_wait_status(process.status)),
                            trim(process.errors).substr(0, 2000)));
  }
  TimedRun run{.output = std::move(process.output)};
  const trace::Recording recording =
      fs::is_empty(folder.path()) ? trace::Recording() : trace::load_recording({folder.path()});
  const trace::Trace& timeline = recording.timeline;
  std::map<std::uint32_t, std::string> names;
  std::map<std::string, std::int64_t> longest_ns;
  for (const trace::Event& event : timeline.events) {
    if (event.kind != trace::Kind::kernel || !event.is_timed()) {
      continue;
    }
    std::string& name = names[event.name];
    name = name.empty() ? trace::short_name(timeline.names[event.name]) : name;
    KernelTotal& kernel = run.kernels[name];
    kernel.total_ns += static_cast<double>(event.duration_ns);
    kernel.launches += event.count;
    if (const trace::Launch& launch = timeline.launches[event.launch];
        event.duration_ns >= longest_ns[name] && launch.block_threads > 0) {
      longest_ns[name] = event.duration_ns;
      kernel.shape =
          fmt::format("{}x{}", launch.threads / launch.block_threads, launch.block_threads);
    }
  }
  if (run.total_ns() <= 0) {
    throw missing("{} launched no kernel, or the profiler could not attach to it", program.back());
  }
  run.device = recording.gpu.info;
  return run;
}

PairedTimes pair_programs(const Command& baseline, const Command& variant,
                          const VersusOptions& options, const Observer& observer) {
  std::array<TimedRuns, 2> runs;
  std::vector<std::string> expected;
  for (std::size_t round = 0; round <= options.rounds; ++round) {
    observer.progress(round == 0 ? "warming up"
                                 : fmt::format("round {} of {}", round, options.rounds));
    for (const std::size_t side : {round % 2, 1 - round % 2}) {
      runs.at(side).push_back(time_program(side == 0 ? baseline : variant, options));
    }
    expected.push_back(runs[0].back().output);
  }
  PairedTimes paired{.total = {.kernel = "all kernels"}, .device = runs[0].front().device};
  for (const TimedRun& run : runs[1]) {
    if (options.tolerance && !paired.difference) {
      paired.difference = output_difference(
          expected, run.output, {.tolerance = *options.tolerance, .ignores_times = true});
    }
  }
  std::set<std::string> kernels;
  for (TimedRuns& side : runs) {
    side.erase(side.begin());
    for (const auto& [name, kernel] : side.front().kernels) {
      kernels.insert(name);
    }
  }
  for (const std::string& kernel : kernels) {
    paired.kernels.push_back(row_of(kernel, runs[0], runs[1]));
    paired.total.launches +=
        runs[1].front().kernels.contains(kernel) ? paired.kernels.back().launches : 0;
  }
  paired.total.baseline_samples_ns = collect<double>(runs[0], &TimedRun::total_ns);
  paired.total.samples_ns = collect<double>(runs[1], &TimedRun::total_ns);
  const auto finish = [&](KernelTimes& row) {
    if (paired.difference) {
      row = {.kernel = row.kernel,
             .shape = row.shape,
             .launches = row.launches,
             .status = PortStatus::fail};
    } else {
      // With one kernel, the total is the same comparison.
      add_verdict(
          row, stats::run_alpha / static_cast<double>(kernels.size() > 1 ? kernels.size() + 1 : 1));
    }
  };
  std::ranges::for_each(paired.kernels, finish);
  finish(paired.total);
  std::ranges::stable_sort(paired.kernels, std::greater(), &KernelTimes::baseline_median_ns);
  return paired;
}

}  // namespace assay::diagnose
