#include "analysis/diagnose/tracks.hpp"

#include "analysis/trace/names.hpp"

#include <algorithm>
#include <numeric>

namespace assay::diagnose {
namespace {

constexpr std::size_t kernel_tracks = 8;
constexpr std::int64_t steps_in_a_track = 400;

// After the kernels' own.
enum class Track : std::uint8_t {
  other_kernels,
  to_device,
  to_host,
  other_transfers,
  calls_of_host
};
constexpr std::array track_names{"other kernels", "copies to the device", "copies to the host",
                                 "other copies and fills", "runtime calls"};

Track track_of(trace::Kind kind) {
  switch (kind) {
    case trace::Kind::kernel:
    case trace::Kind::unlisted_kernels: return Track::other_kernels;
    case trace::Kind::copy_to_device: return Track::to_device;
    case trace::Kind::copy_to_host: return Track::to_host;
    case trace::Kind::host_call: return Track::calls_of_host;
    default: return Track::other_transfers;
  }
}

bool is_drawn(const trace::Event& event) {
  return event.is_placed() && event.kind <= trace::Kind::host_call;
}

}  // namespace

std::vector<TimelineTrack> tracks_of(const trace::Trace& timeline) {
  std::vector<std::int64_t> totals_ns(timeline.names.size());
  std::int64_t first_ns = INT64_MAX;
  std::int64_t last_ns = INT64_MIN;
  for (const trace::Event& event : timeline.events) {
    if (is_drawn(event)) {
      totals_ns[event.name] += event.kind == trace::Kind::kernel ? event.duration_ns : 0;
      first_ns = std::min(first_ns, event.start_ns);
      last_ns = std::max(last_ns, event.end_ns());
    }
  }
  std::vector<std::uint32_t> longest(totals_ns.size());
  std::iota(longest.begin(), longest.end(), 0);
  std::ranges::stable_sort(longest, std::greater(),
                           [&](std::uint32_t name) { return totals_ns[name]; });
  longest.resize(std::min(longest.size(), kernel_tracks));
  std::vector<TimelineTrack> tracks;
  tracks.reserve(longest.size() + track_names.size());
  for (const std::uint32_t name : longest) {
    tracks.push_back({trace::short_name(timeline.names[name])});
  }
  for (const char* name : track_names) {
    tracks.push_back({name});
  }
  for (const trace::Event& event : timeline.events) {
    if (!is_drawn(event)) {
      continue;
    }
    const auto own =
        event.kind == trace::Kind::kernel ? std::ranges::find(longest, event.name) : longest.end();
    auto& spans = tracks[(own - longest.begin()) +
                         (own == longest.end() ? static_cast<int>(track_of(event.kind)) : 0)]
                      .spans_ns;
    const std::array span{event.start_ns - first_ns, event.end_ns() - first_ns};
    if (spans.empty() || span[0] - spans.back()[1] > (last_ns - first_ns) / steps_in_a_track) {
      spans.push_back(span);
    }
    spans.back()[1] = std::max(spans.back()[1], span[1]);
  }
  std::erase_if(tracks, [](const TimelineTrack& track) { return track.spans_ns.empty(); });
  return tracks;
}

}  // namespace assay::diagnose
