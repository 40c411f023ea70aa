#include "lanes/runtime/repeats.hpp"

#include "base/stopwatch.hpp"
#include "lanes/runtime/grid.hpp"

#include <fmt/core.h>

#include <atomic>
#include <optional>

namespace assay::lanes {
namespace {

// Hashing is tried only where it takes a small part of the launch's time.
constexpr double worthwhile_ns_per_byte = 2;
constexpr double least_worthwhile_ns = 1e6;

struct EarlierLaunch {
  std::vector<Span> touched;
  std::optional<std::size_t> unchanged_state;  ///< The hash of one that it leaves as it is.
};

std::atomic<bool> are_repeats_stale = false;

std::string key_of(const Launch& launch) {
  return fmt::format("{}{}{}{}{}", launch.kernel.address, text_of(launch.grid),
                     text_of(launch.block), launch.dynamic_shared_bytes,
                     std::string_view(static_cast<const char*>(launch.kernel.arguments),
                                      launch.kernel.argument_bytes));
}

std::size_t state_of(const std::vector<Span>& spans) {
  std::size_t state = 0;
  for (const Span span : spans) {
    const std::string_view bytes(static_cast<const char*>(pointer_to(span.begin)), span.bytes());
    state = state * 31 + std::hash<std::string_view>()(bytes);
  }
  return state;
}

}  // namespace

void run_unless_repeated(Grid& grid) {
  const Launch& launch = grid.launch();
  static auto& earlier = *new std::map<std::string, EarlierLaunch>;
  if (are_repeats_stale.exchange(false)) {
    earlier.clear();
  }
  const std::string key = key_of(launch);
  const auto known = earlier.find(key);
  const auto before =
      known != earlier.end() ? std::optional(state_of(known->second.touched)) : std::nullopt;
  if (before && before == known->second.unchanged_state) {
    return;
  }
  const Stopwatch running;
  grid.run();
  const double elapsed_ns = running.elapsed_ns();
  EarlierLaunch latest{grid.touched()};
  double bytes = 0;
  for (const Span span : latest.touched) {
    bytes += static_cast<double>(span.bytes());
  }
  if (grid.has_other_effects ||
      elapsed_ns < std::max(least_worthwhile_ns, worthwhile_ns_per_byte * bytes)) {
    earlier.erase(key);
    return;
  }
  if (!grid.reads_what_it_writes()) {
    latest.unchanged_state = state_of(latest.touched);
  } else if (before && latest.touched == known->second.touched &&
             state_of(latest.touched) == before) {
    latest.unchanged_state = before;
  }
  earlier[key] = std::move(latest);
}

void forget_repeats() { are_repeats_stale = true; }

}  // namespace assay::lanes
