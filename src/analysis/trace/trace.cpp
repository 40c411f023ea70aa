#include "analysis/trace/trace.hpp"

#include "base/error.hpp"

#include <cmath>

namespace assay::trace {
namespace {

// 127 years. Below it, any two times can be added or subtracted.
constexpr double max_magnitude = 4e18;
constexpr std::size_t max_events = 1'000'000'000;

}  // namespace

void Trace::count_towards_limit(std::int64_t amount, std::int64_t start_ns) {
  grand_total_ += static_cast<double>(amount);
  if (grand_total_ > max_magnitude ||
      (start_ns != no_time && std::abs(static_cast<double>(start_ns)) > max_magnitude)) {
    throw bad_input("{} holds times or counts past the limit of {:g}, so it is damaged", origin,
                    max_magnitude);
  }
}

std::uint32_t Trace::add(const Event& event) {
  Event& added = events.emplace_back(event);
  added.duration_ns = event.duration_ns < 0 ? no_time : event.duration_ns;
  added.bytes = std::max<std::int64_t>(event.bytes, 0);
  added.count = std::max<std::int64_t>(event.count, 1);
  count_towards_limit(std::max({added.duration_ns, added.bytes, added.count}), event.start_ns);
  if (events.size() > max_events) {
    throw bad_input("{} holds more than the limit of {} events; capture a shorter run", origin,
                    max_events);
  }
  return static_cast<std::uint32_t>(events.size() - 1);
}

std::uint32_t Trace::add(Event event, std::optional<std::int64_t> start_ns,
                         std::optional<std::int64_t> end_ns) {
  std::int64_t duration_ns = 0;
  // A profiler that took no timestamp writes zero.
  if (start_ns && end_ns && *end_ns != 0 && *end_ns >= *start_ns &&
      !__builtin_sub_overflow(*end_ns, *start_ns, &duration_ns)) {
    event.start_ns = *start_ns;
    event.duration_ns = duration_ns;
  }
  return add(event);
}

void Trace::append(std::vector<Event> more) {
  for (const Event& event : more) {
    count_towards_limit(std::max({event.duration_ns, event.bytes, event.count}), event.start_ns);
  }
  if (events.empty()) {
    events = std::move(more);
  } else {
    events.insert(events.end(), more.begin(), more.end());
  }
}

void Trace::set_duration(std::uint32_t event, std::int64_t duration_ns) {
  count_towards_limit(duration_ns, no_time);
  events[event].duration_ns = duration_ns > 0 ? duration_ns : no_time;
}

void Trace::add_counter(std::uint32_t event, std::string_view name, std::optional<double> value) {
  counters.push_back({event, names.id_of(name), value.value_or(NAN)});
}

std::int64_t volume_of(std::int64_t x, std::int64_t y, std::int64_t z) {
  const double volume = static_cast<double>(x) * static_cast<double>(y) * static_cast<double>(z);
  return std::min({x, y, z}) > 0 && volume < max_magnitude ? x * y * z : 0;
}

}  // namespace assay::trace
