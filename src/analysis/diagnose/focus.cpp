#include "analysis/diagnose/focus.hpp"

#include "analysis/diagnose/kernels.hpp"
#include "analysis/diagnose/steady_state.hpp"
#include "base/collect.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <set>

namespace assay::diagnose {
namespace {

using trace::Event;
using trace::Interval;
using trace::Kind;

constexpr std::size_t most_steps_taken_whole = 5;

bool is_launch(const Event& event) {
  return (event.kind == Kind::kernel || event.kind == Kind::unlisted_kernels) && event.is_placed();
}

std::optional<trace::Lane> busiest_gpu(const trace::Trace& timeline) {
  std::vector<std::int64_t> by_lane(timeline.lanes.size());
  for (const Event& event : timeline.events) {
    by_lane[event.lane] += is_launch(event) ? event.duration_ns : 0;
  }
  std::map<trace::Lane, std::int64_t> by_gpu;
  for (std::uint32_t id = 0; id < by_lane.size(); ++id) {
    if (by_lane[id] > 0) {
      by_gpu[{timeline.lanes[id].process, 0, timeline.lanes[id].device}] += by_lane[id];
    }
  }
  const auto busiest =
      std::ranges::max_element(by_gpu, {}, [](const auto& entry) { return entry.second; });
  return busiest != by_gpu.end() ? std::optional(busiest->first) : std::nullopt;
}

/// Sorts them, and joins those that overlap.
std::vector<Interval> united(std::vector<Interval> intervals) {
  std::ranges::sort(intervals);
  std::vector<Interval> result;
  for (const Interval& interval : intervals) {
    if (result.empty() || interval.start_ns > result.back().end_ns) {
      result.push_back(interval);
    }
    result.back().end_ns = std::max(result.back().end_ns, interval.end_ns);
  }
  return result;
}

/// The first of some united intervals that ends after the time.
auto first_after(const std::vector<Interval>& intervals, std::int64_t time_ns) {
  return std::ranges::upper_bound(intervals, time_ns, {}, &Interval::end_ns);
}

bool lies_in(const std::vector<Interval>& intervals, std::int64_t time_ns) {
  const auto found = first_after(intervals, time_ns);
  return found != intervals.end() && found->start_ns <= time_ns;
}

/// The GPU runs behind the host. Each of the host's intervals therefore lasts until its work has
/// ended, and starts only once earlier work has.
std::vector<Interval> as_the_gpu_saw_them(const trace::Trace& timeline,
                                          const std::vector<Interval>& on_host) {
  const auto key_of = [&](const Event& event) {
    return std::pair(timeline.lanes[event.lane].process, event.correlation);
  };
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> called_ns;
  for (const Event& event : timeline.events) {
    if (event.kind == Kind::host_call && event.is_placed() && event.correlation != 0) {
      called_ns.try_emplace(key_of(event), event.start_ns);
    }
  }
  std::vector<Interval> seen = on_host;
  std::vector<bool> has_work(on_host.size());
  std::int64_t busy_until_ns = trace::no_time;
  for (const Event& event : timeline.events) {
    if (!trace::is_on_gpu(event.kind) || !event.is_placed()) {
      continue;
    }
    const auto call = called_ns.find(key_of(event));
    const std::int64_t launched_ns = call != called_ns.end() ? call->second : event.start_ns;
    if (lies_in(on_host, launched_ns)) {
      const auto index = first_after(on_host, launched_ns) - on_host.begin();
      if (!has_work[index]) {
        seen[index].start_ns =
            std::min(std::max(seen[index].start_ns, busy_until_ns), event.start_ns);
        has_work[index] = true;
      }
      seen[index].end_ns = std::max(seen[index].end_ns, event.end_ns());
    }
    busy_until_ns = std::max(busy_until_ns, event.end_ns());
  }
  return united(seen);
}

/// From each call that starts the profiler to the next that stops it.
std::vector<Interval> profiled_intervals(const trace::Recording& recording, std::int64_t process) {
  const trace::Trace& timeline = recording.timeline;
  std::vector<std::optional<bool>> turns_on(timeline.names.size());
  for (std::uint32_t id = 0; id < turns_on.size(); ++id) {
    const std::string& name = timeline.names[id];
    if (contains(name, "ProfilerStart") || contains(name, "ProfilerResume")) {
      turns_on[id] = true;
    } else if (contains(name, "ProfilerStop") || contains(name, "ProfilerPause")) {
      turns_on[id] = false;
    }
  }
  const std::int64_t end_ns = recording.spans.back().end_ns;
  std::vector<Interval> intervals;
  bool is_on = false;
  for (const Event& event : timeline.events) {
    const bool is_switch = !trace::is_on_gpu(event.kind) && event.is_placed() &&
                           timeline.lanes[event.lane].process == process &&
                           turns_on[event.name] == !is_on;
    if (is_switch && is_on) {
      intervals.back().end_ns = event.start_ns;
    } else if (is_switch) {
      intervals.push_back({event.end_ns(), end_ns});
    }
    is_on = is_switch ? !is_on : is_on;
  }
  std::erase_if(intervals, [](const Interval& one) { return one.end_ns <= one.start_ns; });
  return intervals.empty() ? intervals : as_the_gpu_saw_them(timeline, united(intervals));
}

/// Some programs turn the profiler on before their loop has ever run, so that loading code and
/// allocating would count. The focus then starts with the steady state, if an iteration is left.
void leave_out_warm_up(Focus& profiled, const std::vector<const Event*>& launches) {
  const auto steady = find_steady_state(launches);
  if (!steady) {
    return;
  }
  const auto [steady_from_ns, steady_until_ns] = steady->span;
  const Event* first_run = *std::ranges::find(launches, steady->marker, &Event::name);
  Interval& first = profiled.spans.front();
  const std::int64_t iteration_ns = (steady_until_ns - steady_from_ns) / steady->iterations;
  const std::int64_t warm_up_ns = steady_from_ns - first.start_ns;
  if (first_run->start_ns >= first.start_ns && warm_up_ns > iteration_ns &&
      first.end_ns - steady_from_ns >= iteration_ns) {
    profiled.warm_up_ns = warm_up_ns;
    first.start_ns = steady_from_ns;
  }
}

std::vector<Interval> profiler_steps(const trace::Trace& timeline, std::int64_t process) {
  std::vector<Interval> steps;
  for (const Event& event : timeline.events) {
    if (event.kind == Kind::range && event.is_placed() &&
        timeline.lanes[event.lane].process == process &&
        timeline.names[event.name].starts_with("ProfilerStep#")) {
      steps.push_back({event.start_ns, event.end_ns()});
    }
  }
  return steps;
}

std::vector<Interval> ranges_named(const trace::Trace& timeline, const std::string& pattern) {
  std::set<std::uint32_t> distinct;
  for (const Event& event : timeline.events) {
    if (event.kind == Kind::range && event.is_placed() && event.duration_ns > 0) {
      distinct.insert(event.name);
    }
  }
  const std::vector<std::uint32_t> ids(distinct.begin(), distinct.end());
  auto names = collect<std::string>(ids, [&](std::uint32_t id) { return timeline.names[id]; });
  std::set<std::uint32_t> chosen;
  for (const std::size_t index : match_names(names, pattern)) {
    chosen.insert(ids[index]);
  }
  if (names.empty()) {
    throw bad_input("--range needs a timeline with NVTX, ROCTx or PyTorch ranges, and {} has none",
                    timeline.origin);
  }
  if (chosen.empty()) {
    constexpr std::size_t most_named = 12;
    names.resize(std::min(names.size(), most_named));
    throw bad_input("--range {} matches nothing; the first ranges are {}", pattern,
                    join(names, ", "));
  }
  std::vector<Interval> intervals;
  for (const Event& event : timeline.events) {
    if (event.kind == Kind::range && event.is_placed() && chosen.contains(event.name)) {
      intervals.push_back({event.start_ns, event.end_ns()});
    }
  }
  return united(intervals);
}

/// Says whether any of it was within.
bool clip(Event& event, const Interval& interval) {
  const std::int64_t end_ns = std::min(event.end_ns(), interval.end_ns);
  const std::int64_t start_ns = std::max(event.start_ns, interval.start_ns);
  if (end_ns < start_ns) {
    return false;
  }
  event.start_ns = start_ns;
  event.duration_ns = end_ns - start_ns;
  return true;
}

}  // namespace

std::optional<Focus> find_focus(const trace::Recording& recording, bool is_cut_to_range) {
  const trace::Trace& timeline = recording.timeline;
  const auto gpu = recording.spans.empty() ? std::nullopt : busiest_gpu(timeline);
  if (!gpu) {
    return std::nullopt;
  }
  Focus focus{is_cut_to_range ? FocusKind::range : FocusKind::whole, *gpu, recording.spans};
  if (is_cut_to_range) {
    return focus;
  }
  const auto launches_in = [&](const std::vector<Interval>& spans) {
    std::vector<const Event*> launches;
    for (const Event& event : timeline.events) {
      if (is_launch(event) && focus.has(timeline.lanes[event.lane]) &&
          lies_in(spans, event.start_ns)) {
        launches.push_back(&event);
      }
    }
    return launches;
  };
  const std::vector<const Event*> launches = launches_in(recording.spans);
  // A profiler that started with the call has recorded nothing else, so the call tells nothing.
  if (const auto profiled = profiled_intervals(recording, gpu->process); !profiled.empty()) {
    if (const std::size_t count = launches_in(profiled).size();
        count > 0 && count < launches.size()) {
      focus = {FocusKind::profiled, *gpu, profiled};
      leave_out_warm_up(focus, launches);
      return focus;
    }
  }
  // PyTorch's profiler has left out the warm-up, and in so few steps the loop would be the layers.
  if (const auto steps = profiler_steps(timeline, gpu->process);
      !steps.empty() && steps.size() <= most_steps_taken_whole) {
    return Focus{FocusKind::profiled, *gpu,
                 as_the_gpu_saw_them(timeline, {{steps.front().start_ns, steps.back().end_ns}})};
  }
  if (const auto steady = find_steady_state(launches)) {
    return Focus{FocusKind::steady_state, *gpu, {steady->span}, steady->iterations};
  }
  return focus;
}

void cut_to_range(trace::Recording& recording, const std::string& pattern) {
  trace::Trace& timeline = recording.timeline;
  const std::vector<Interval> on_host = ranges_named(timeline, pattern);
  const std::vector<Interval> on_gpu = as_the_gpu_saw_them(timeline, on_host);
  std::vector<Event> kept;
  for (Event event : timeline.events) {
    const std::vector<Interval>& intervals = trace::is_on_gpu(event.kind) ? on_gpu : on_host;
    if (!event.is_placed()) {
      continue;
    }
    const auto interval = first_after(intervals, event.start_ns);
    const bool is_work_or_call = event.kind <= Kind::host_call;
    if (interval == intervals.end() || (is_work_or_call && event.start_ns < interval->start_ns) ||
        !clip(event, *interval)) {
      continue;
    }
    // A call that was made while the GPU still had earlier work only tells whose work is whose.
    if (const auto span = first_after(on_gpu, event.start_ns);
        event.kind == Kind::host_call &&
        (span == on_gpu.end() || span->start_ns > event.start_ns)) {
      event.duration_ns = 0;
    }
    kept.push_back(event);
  }
  std::ranges::stable_sort(kept, {}, &Event::start_ns);
  timeline.events = std::move(kept);
  if (!recording.spans.empty()) {
    recording.spans = on_gpu;
  }
}

}  // namespace assay::diagnose
