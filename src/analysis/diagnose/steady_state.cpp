#include "analysis/diagnose/steady_state.hpp"

#include "base/collect.hpp"
#include "stats/summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace assay::diagnose {
namespace {

using LaunchList = std::span<const trace::Event* const>;

constexpr std::size_t least_iterations = 3;
constexpr std::size_t most_markers = 48;

// An iteration is usual if its number of launches is within this much of the median, or within one.
constexpr double usual_difference = 0.1;

// A loop's usual iterations hold this much of its launches, and that much of all.
constexpr double least_share_of_loop = 0.8;
constexpr double least_share_of_all = 0.5;
constexpr double unbroken_share = 0.99;

// Where shapes vary from step to step, libraries choose other kernels for them. Short iterations
// get no such allowance, since a network's unlike layers have as much in common.
constexpr double least_launches_that_may_vary = 40;
constexpr double least_share_in_common = 0.6;

// An iteration this much slower than the median is still warming up, if none before it was quicker.
constexpr double warming_factor = 1.25;

// So long a pause, if there are hardly any, lies between two loops. More are part of the program.
constexpr double pause_factor = 20;
constexpr std::size_t most_pauses = 2;

/// Where one kernel's launches lie among all. An iteration runs from one to the next.
using Marks = std::vector<std::uint32_t>;

/// Of the kernels that repeat least often.
std::vector<Marks> candidate_marks(LaunchList launches) {
  std::vector<std::size_t> counts;
  for (const trace::Event* launch : launches) {
    counts.resize(std::max<std::size_t>(counts.size(), launch->name + 1));
    ++counts[launch->name];
  }
  // Kernels of one count mostly mark off the same loop, so a few of each will do.
  constexpr std::size_t most_of_one_count = 4;
  std::map<std::size_t, std::vector<std::size_t>> by_count;
  for (std::size_t name = 0; name < counts.size(); ++name) {
    if (counts[name] > least_iterations && by_count[counts[name]].size() < most_of_one_count) {
      by_count[counts[name]].push_back(name);
    }
  }
  std::vector<std::optional<std::size_t>> places(counts.size());
  std::vector<Marks> all;
  for (const auto& [count, names] : by_count) {
    for (std::size_t index = 0; index < names.size() && all.size() < most_markers; ++index) {
      places[names[index]] = all.size();
      all.emplace_back().reserve(count);
    }
  }
  for (std::uint32_t index = 0; index < launches.size(); ++index) {
    if (const auto place = places[launches[index]->name]) {
      all[*place].push_back(index);
    }
  }
  return all;
}

/// The median over iterations, of at most some thousands that are evenly spread.
template <class Measure>
double median_iteration(std::span<const std::uint32_t> marks, Measure measure) {
  std::vector<double> values;
  for (std::size_t index = 0; index + 1 < marks.size(); index += marks.size() / 4096 + 1) {
    values.push_back(measure(index));
  }
  return stats::median(values);
}

struct Loop {
  std::span<const std::uint32_t> marks;  ///< From the first usual iteration to the last.
  double usual_launches = 0;

  [[nodiscard]] double usual_share() const {
    return usual_launches / (marks.back() - marks.front());
  }
};

std::optional<Loop> loop_of(const Marks& marks) {
  const auto launches_in = [&](std::size_t index) -> double {
    return marks[index + 1] - marks[index];
  };
  const double median = median_iteration(marks, launches_in);
  Loop loop;
  std::size_t first = marks.size();
  std::size_t count = 0;
  for (std::size_t index = 0; index + 1 < marks.size(); ++index) {
    if (std::abs(launches_in(index) - median) <= std::max(usual_difference * median, 1.0)) {
      first = std::min(first, index);
      loop.marks = std::span(marks).subspan(first, index + 2 - first);
      loop.usual_launches += launches_in(index);
      ++count;
    }
  }
  const bool is_loop = count >= least_iterations && loop.usual_share() >= least_share_of_loop;
  return is_loop ? std::optional(loop) : std::nullopt;
}

/// Whether most iterations launch mostly the same kernels as the one before, by a sample of
/// them. Counts alone may agree by chance.
bool repeats_itself(std::span<const std::uint32_t> marks, LaunchList launches) {
  const auto kernels_of = [&](std::size_t index) {
    auto names =
        collect<std::uint32_t>(launches.subspan(marks[index], marks[index + 1] - marks[index]),
                               [](const trace::Event* launch) { return launch->name; });
    std::ranges::sort(names);
    return names;
  };
  int balance = 0;
  for (std::size_t index = 1; index + 1 < marks.size(); index += marks.size() / 16 + 1) {
    const auto kernels = kernels_of(index);
    const auto earlier = kernels_of(index - 1);
    std::vector<std::uint32_t> common;
    std::ranges::set_intersection(kernels, earlier, std::back_inserter(common));
    const auto most = static_cast<double>(std::max(kernels.size(), earlier.size()));
    const double needed = most < least_launches_that_may_vary ? most : least_share_in_common * most;
    balance += static_cast<double>(common.size()) >= needed ? 1 : -1;
  }
  return balance >= 0;
}

/// Without a rare pause and the shorter side of it, and without slow iterations at the ends.
std::span<const std::uint32_t> at_steady_pace(std::span<const std::uint32_t> marks,
                                              LaunchList launches) {
  const auto time_of = [&](std::size_t index) {
    return static_cast<double>(launches[marks[index + 1]]->start_ns -
                               launches[marks[index]]->start_ns);
  };
  const double median_ns = median_iteration(marks, time_of);
  std::vector<std::size_t> starts{0};
  for (std::size_t index = 0; index + 1 < marks.size(); ++index) {
    if (time_of(index) > pause_factor * median_ns) {
      starts.push_back(index + 1);
    }
  }
  if (starts.size() <= 1 + most_pauses) {
    starts.push_back(marks.size());
    std::span<const std::uint32_t> longest;
    for (std::size_t run = 0; run + 1 < starts.size(); ++run) {
      if (const std::size_t length = starts[run + 1] - starts[run]; length >= longest.size()) {
        longest = marks.subspan(starts[run], length);
      }
    }
    marks = longest;
  }
  while (marks.size() > 1 && time_of(0) > warming_factor * median_ns) {
    marks = marks.subspan(1);
  }
  while (marks.size() > 1 && time_of(marks.size() - 2) > warming_factor * median_ns) {
    marks = marks.first(marks.size() - 1);
  }
  return marks;
}

}  // namespace

std::optional<SteadyState> find_steady_state(LaunchList launches) {
  const std::vector<Marks> candidates = candidate_marks(launches);
  std::vector<Loop> loops;
  for (const Marks& marks : candidates) {
    const auto loop = loop_of(marks);
    if (loop && loop->usual_launches >= least_share_of_all * static_cast<double>(launches.size())) {
      loops.push_back(*loop);
    }
  }
  // A loop over layers is broken by the rest of each step, and one over a rare kernel, such as
  // that of a log, misses whole steps at its ends.
  std::ranges::stable_sort(loops, std::greater(), [](const Loop& loop) {
    return std::pair(loop.usual_share() >= unbroken_share, loop.usual_launches);
  });
  for (const Loop& loop : loops) {
    const auto marks = at_steady_pace(loop.marks, launches);
    if (marks.size() > least_iterations && repeats_itself(marks, launches)) {
      const trace::Event& first = *launches[marks.front()];
      return SteadyState{.span = {first.start_ns, launches[marks.back()]->start_ns},
                         .iterations = std::ssize(marks) - 1,
                         .marker = first.name};
    }
  }
  return std::nullopt;
}

}  // namespace assay::diagnose
