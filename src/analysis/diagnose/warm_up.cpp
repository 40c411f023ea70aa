#include "analysis/diagnose/warm_up.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <set>

namespace assay::diagnose {
namespace {

using trace::Event;
using trace::Kind;

void cut_before(trace::Recording& recording, std::int64_t cut_ns) {
  trace::Trace& timeline = recording.timeline;
  // The host runs ahead, so the calls and ranges that launched what is left must stay.
  std::set<std::pair<std::int64_t, std::int64_t>> launched;
  const auto key_of = [&](const Event& event) {
    return std::pair(timeline.lanes[event.lane].process, event.correlation);
  };
  for (const Event& event : timeline.events) {
    if (trace::is_on_gpu(event.kind) && event.start_ns >= cut_ns && event.correlation != 0) {
      launched.insert(key_of(event));
    }
  }
  const auto call = std::ranges::find_if(timeline.events, [&](const Event& event) {
    return event.kind == Kind::host_call && event.is_placed() && launched.contains(key_of(event));
  });
  const std::int64_t host_cut_ns =
      call != timeline.events.end() ? std::min(call->start_ns, cut_ns) : cut_ns;
  std::erase_if(timeline.events, [&](const Event& event) {
    return event.is_placed() &&
           (trace::is_on_gpu(event.kind) ? event.start_ns < cut_ns : event.end_ns() < host_cut_ns);
  });
  for (Event& event : timeline.events) {
    if (event.is_placed() && event.start_ns < host_cut_ns) {
      event.duration_ns = event.end_ns() - host_cut_ns;
      event.start_ns = host_cut_ns;
    }
  }
  std::erase_if(recording.spans, [&](const trace::Interval& span) { return span.end_ns < cut_ns; });
  if (!recording.spans.empty()) {
    recording.spans.front().start_ns = std::max(recording.spans.front().start_ns, cut_ns);
  }
}

}  // namespace

void skip_warm_up(trace::Recording& recording, std::size_t count) {
  std::vector<Event>& events = recording.timeline.events;
  std::vector<std::size_t> seen(recording.timeline.names.size());
  for (Event& event : events) {
    if (event.kind == Kind::kernel && event.count > 1) {
      throw bad_input("--skip needs each launch, and {} has only totals; explain a trace",
                      recording.timeline.origin);
    }
    // One that ran after the cut still took its time, which must not pass for idleness.
    if (event.kind == Kind::kernel && ++seen[event.name] <= count) {
      event.kind = Kind::unlisted_kernels;
    }
  }
  if (recording.spans.empty()) {
    std::erase_if(events, [](const Event& event) { return event.kind == Kind::unlisted_kernels; });
  }
  const auto first = std::ranges::find(events, Kind::kernel, &Event::kind);
  if (first == events.end()) {
    throw bad_input("--skip {} leaves no launch; no kernel has more than {}", count,
                    std::ranges::max(seen));
  }
  if (const std::int64_t cut_ns = first->start_ns; cut_ns != trace::no_time) {
    cut_before(recording, cut_ns);
  }
}

}  // namespace assay::diagnose
