#include "analysis/trace/perfetto.hpp"

#include "analysis/trace/chrome_writer.hpp"
#include "analysis/trace/names.hpp"
#include "base/error.hpp"

#include <algorithm>

namespace assay::trace {
namespace {

constexpr std::size_t flush_bytes = 1 << 20;

class PerfettoWriter {
 public:
  PerfettoWriter(const Recording& recording, std::int64_t origin_ns)
      : recording_(recording), timeline_(recording.timeline), origin_ns_(origin_ns) {
    for (std::uint32_t id = 0; id < timeline_.names.size(); ++id) {
      names_.push_back(plain_name(timeline_.names[id]));
    }
  }

  void add(const Event& event, std::string& text) {
    const Lane& lane = timeline_.lanes[event.lane];
    const chrome::Track track =
        is_on_gpu(event.kind) ? gpu_track(event, text) : host_track(lane, text);
    std::string arguments = fmt::format(R"("correlation":{})", event.correlation);
    if (is_on_gpu(event.kind)) {
      arguments += fmt::format(R"(,"device":{},"bytes":{})", lane.device, event.bytes);
    }
    if (const Launch& launch = timeline_.launches[event.launch]; launch.block_threads > 0) {
      arguments += fmt::format(R"(,"grid":[{},1,1],"block":[{},1,1])",
                               launch.threads / launch.block_threads, launch.block_threads);
    }
    const std::int64_t start_ns = event.start_ns - origin_ns_;
    text +=
        chrome::span(event.kind, names_[event.name], track, start_ns, event.duration_ns, arguments);
    if (event.correlation != 0 && event.kind <= Kind::host_call) {
      text += fmt::format(
          ",\n"
          R"({{"ph":"{}","bp":"e","cat":"launch {}","name":"launch","id":{},"pid":{},"tid":{},"ts":{}}})",
          is_on_gpu(event.kind) ? 'f' : 's', lane.process, event.correlation, track.process,
          track.thread, chrome::microseconds(start_ns));
    }
  }

 private:
  std::int64_t group_of(std::int64_t process, const std::string& what, std::string& text) {
    const auto [group, is_new] = groups_.emplace(std::pair(process, what), groups_.size() + 1);
    if (is_new) {
      const auto rank = recording_.ranks.find(process);
      const std::string name = rank != recording_.ranks.end()
                                   ? fmt::format("{}, rank {}", what, rank->second)
                                   : fmt::format("{}, process {}", what, process + 1);
      text +=
          chrome::metadata("process_name", R"("name":)" + chrome::quoted(name), {group->second});
    }
    return group->second;
  }

  chrome::Track host_track(const Lane& lane, std::string& text) {
    return {group_of(lane.process, "Host", text), lane.thread % INT32_MAX};
  }

  /// Perfetto drops spans that overlap without nesting, so each goes on the first free row.
  chrome::Track gpu_track(const Event& event, std::string& text) {
    const Lane& lane = timeline_.lanes[event.lane];
    const std::int64_t group = group_of(lane.process, fmt::format("GPU {}", lane.device), text);
    std::vector<std::int64_t>& ends = row_ends_[group];
    auto row = std::ranges::find_if(ends, [&](std::int64_t end) { return end <= event.start_ns; });
    row = row != ends.end() ? row : ends.insert(row, 0);
    *row = event.end_ns();
    // Thread numbers are shared with the host's, whose real ones stay below 2^22.
    constexpr std::int64_t first_row = 1 << 23;
    constexpr std::int64_t rows_per_group = 1 << 12;
    return {group, first_row + group * rows_per_group + (row - ends.begin())};
  }

  const Recording& recording_;
  const Trace& timeline_;
  std::int64_t origin_ns_;
  std::vector<std::string> names_;
  std::map<std::pair<std::int64_t, std::string>, std::int64_t> groups_;
  std::map<std::int64_t, std::vector<std::int64_t>> row_ends_;
};

}  // namespace

void export_for_perfetto(const Recording& recording, const fs::path& file) {
  const std::vector<Event>& events = recording.timeline.events;
  const auto first = std::ranges::find_if(events, &Event::is_placed);
  if (first == events.end()) {
    throw bad_input("there is no timeline to export: no event has a start and an end");
  }
  for (const TraceFile& input : recording.files) {
    if (std::error_code ignored; fs::equivalent(input.path, file, ignored)) {
      throw bad_input("{} is one of the files being read; export to another", file.string());
    }
  }
  PerfettoWriter writer(recording, first->start_ns);
  AtomicFile output(file);
  std::string text = std::string(chrome::opening) + chrome::metadata("assay_export", "");
  for (const Event& event : events) {
    if (event.is_placed()) {
      writer.add(event, text);
    }
    if (text.size() > flush_bytes) {
      output.write(std::exchange(text, {}));
    }
  }
  output.write(text.append(chrome::closing));
  output.commit();
}

}  // namespace assay::trace
