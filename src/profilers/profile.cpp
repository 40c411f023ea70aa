#include "profilers/profile.hpp"

#include "analysis/trace/names.hpp"
#include "analysis/trace/perfetto.hpp"
#include "base/collect.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace assay::diagnose {
namespace {

// Each further number is counted for every kernel and grid, so it lengthens the run by as much
// again.
constexpr std::size_t most_launch_numbers = 3;

// ncu takes a second or more for each launch. Counting every grid has no bound where grids grow
// from step to step, as those of a decoder do.
constexpr std::int64_t most_counted_launches = 150;

/// The second launch, and those that stand for the most time that a second launch does not.
std::vector<std::int64_t> launch_numbers(std::vector<TimeGroup> longest) {
  std::ranges::stable_sort(longest, std::greater(), &TimeGroup::total_ns);
  std::vector<std::int64_t> numbers{2};
  for (const TimeGroup& group : longest) {
    if (numbers.size() < most_launch_numbers && group.repeat > 0 &&
        std::ranges::count(numbers, group.repeat) == 0) {
      numbers.push_back(group.repeat);
    }
  }
  return numbers;
}

/// Launches are numbered within each grid, unless that would count too many.
trace::CountedLaunches launches_among(const std::vector<const Kernel*>& kernels) {
  std::vector<TimeGroup> longest_groups;
  std::vector<TimeGroup> longest_shapes;
  for (const Kernel* kernel : kernels) {
    const ShapeTotals& shape = kernel->main_shape();
    longest_shapes.push_back({shape.count, shape.total_ns, shape.repeat});
    if (!shape.groups.empty()) {
      longest_groups.push_back(shape.groups.front());
    }
  }
  const std::vector<std::int64_t> within_grids = launch_numbers(longest_groups);
  std::int64_t counted = 0;
  for (const Kernel* kernel : kernels) {
    for (const auto& shape : kernel->shapes) {
      counted += std::ranges::count_if(
          within_grids, [&](std::int64_t number) { return number <= shape.second.count; });
    }
  }
  const bool is_by_grid = counted <= most_counted_launches;
  return {collect<std::string>(kernels, &Kernel::spelling),
          is_by_grid ? within_grids : launch_numbers(longest_shapes), is_by_grid};
}

/// Of the kernels that matter and are launched again.
trace::CountedLaunches launches_to_count(const trace::Recording& recording,
                                         const ExplainOptions& options,
                                         std::vector<std::string>& notices) {
  const std::vector<Kernel> kernels = list_kernels(recording, break_down(recording));
  std::vector<std::size_t> named;
  for (const auto& pattern : {options.kernel, options.other}) {
    if (pattern) {
      std::ranges::copy(match_kernels(kernels, *pattern), std::back_inserter(named));
    }
  }
  std::vector<const Kernel*> chosen;
  std::vector<std::string> launched_once;
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    const Kernel& kernel = kernels[index];
    // A replayed collective would wait for peers that are not replaying.
    if ((std::ranges::count(named, index) == 0 && (options.kernel || !kernel.report.matters)) ||
        trace::is_collective(kernel.report.name)) {
      continue;
    }
    if (std::ranges::any_of(kernel.shapes,
                            [](const auto& shape) { return shape.second.count > 1; })) {
      chosen.push_back(&kernel);
    } else {
      launched_once.push_back(kernel.report.short_name);
    }
  }
  if (!launched_once.empty()) {
    notices.push_back(
        fmt::format("there are no counters for {}: a first launch is never counted, and there was "
                    "no second with the same grid",
                    join(launched_once, ", ")));
  }
  return launches_among(chosen);
}

Error nothing_captured(const ProfileOptions& options, const Explanation& record) {
  const std::string& name = options.program.front();
  if (const auto& failure = record.program.value().failure) {
    return {Verdict::check_failed, fmt::format("{} {} before it used the GPU", name, *failure)};
  }
  const bool has_window = options.extent.delay_seconds > 0 || options.extent.duration_seconds;
  return missing(
      "nothing was captured: {} did not use the GPU{}, or the profiler could not attach to it",
      name, has_window ? " within the window of --delay and --duration" : "");
}

}  // namespace

bool profile(const ProfileOptions& options, const fs::path& folder, const Observer& observer,
             Explanation& record) {
  const fs::path timeline = folder / raw_folder / "timeline";
  const fs::path counters = folder / raw_folder / "counters";
  const ForegroundRun run =
      trace::capture_timeline(options.profiler, options.program, options.extent, timeline);
  if (run.status != 0) {
    record.program.value().failure = describe_wait_status(run.status);
  }
  if (fs::is_empty(timeline)) {
    throw nothing_captured(options, record);
  }
  if (options.wants_capture_cost && options.profiler == Profiler::cupti && !run.was_interrupted) {
    trace::measure_capture_cost(timeline);
  }
  trace::Recording recording = trace::load_recording({timeline});
  if (std::ranges::none_of(recording.timeline.events, trace::is_on_gpu, &trace::Event::kind)) {
    throw nothing_captured(options, record);
  }
  trace::export_for_perfetto(recording, folder / "timeline.json");

  bool was_interrupted = run.was_interrupted;
  if (options.wants_counters && (was_interrupted || run.status != 0)) {
    record.notices.emplace_back("the program did not finish, so it was not run again for counters");
  } else if (options.wants_counters) {
    if (const auto launches = launches_to_count(recording, options.explain, record.notices);
        !launches.kernels.empty()) {
      observer.message(fmt::format(
          "running it again for the counters of {} kernel(s), which may take some seconds for each",
          launches.kernels.size()));
      const trace::CounterRun counted = trace::capture_counters(
          options.profiler, options.program, recording.gpu.info.architecture, launches, counters,
          folder / "counters.ncu-rep");
      was_interrupted = counted.was_interrupted;
      recording = trace::load_recording({folder / raw_folder});
      if (counted.obstacle || recording.passes.empty()) {
        record.notices.push_back(fmt::format(
            "{}: {}",
            recording.passes.empty() ? "there are no counters, so this is the timeline alone"
                                     : "some counters are missing",
            counted.obstacle.value_or("the second run did not launch those kernels again")));
      }
    }
  }
  explain(std::move(recording), options.explain, record);
  record.complete = !was_interrupted;
  return was_interrupted;
}

}  // namespace assay::diagnose
