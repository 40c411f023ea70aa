#include "analysis/diagnose/kernels.hpp"

#include "analysis/diagnose/neighbours.hpp"
#include "analysis/trace/names.hpp"
#include "base/collect.hpp"
#include "base/text.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace assay::diagnose {
namespace {

// A first launch is slow if it is this much over the others' median, and by more than noise.
constexpr double slow_first_ratio = 1.25;
constexpr std::int64_t slow_first_margin_ns = 2000;

// The kernels that matter make up this much of the kernels' time, and each has at least that much.
constexpr double mattering_total = 0.95;
constexpr double mattering_least = 0.002;
constexpr double mattering_always = 0.03;
constexpr std::size_t most_that_matter = 40;

constexpr std::size_t most_listed_groups = 12;

struct Launches {
  Kernel kernel;
  std::map<ShapeKey, std::vector<std::int64_t>> durations_ns;  ///< In the order of the launches.
  std::optional<ShapeKey> first_shape;
  Surroundings surroundings;
};

std::int64_t median_of(std::vector<std::int64_t>& values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  const std::int64_t below =
      values.size() % 2 == 0 ? *std::max_element(values.begin(), middle) : *middle;
  return below + (*middle - below) / 2;
}

void add_launch(Launches& launches, const trace::Event& event, const trace::Trace& timeline) {
  const trace::Launch& launch = timeline.launches[event.launch];
  KernelReport& report = launches.kernel.report;
  ShapeTotals& shape =
      launches.kernel.shapes.try_emplace(launch.shape(), ShapeTotals{launch}).first->second;
  report.count += event.count;
  shape.count += event.count;
  if (shape.repeat == 0 && report.count > 1) {
    shape.repeat = report.count;
  }
  if (!event.is_timed()) {
    return;
  }
  report.total_ns = report.total_ns.value_or(0) + event.duration_ns;
  shape.total_ns += event.duration_ns;
  if (event.count > 1) {
    return;
  }
  launches.durations_ns[launch.shape()].push_back(event.duration_ns);
  launches.first_shape = launches.first_shape.value_or(launch.shape());
}

/// `durations_ns` are those of the first launch's shape, in order.
bool starts_slowly(const std::vector<std::int64_t>& durations_ns) {
  std::vector<std::int64_t> later_ns(durations_ns.begin() + 1, durations_ns.end());
  if (later_ns.empty()) {
    return false;
  }
  const std::int64_t usual_ns = median_of(later_ns);
  const std::int64_t first_ns = durations_ns.front();
  return static_cast<double>(first_ns) > slow_first_ratio * static_cast<double>(usual_ns) &&
         first_ns > usual_ns + slow_first_margin_ns;
}

std::int64_t blocks_of(const trace::Launch& launch) {
  return launch.threads > 0 && launch.block_threads > 0
             ? (launch.threads - 1) / launch.block_threads + 1
             : 0;
}

std::vector<LaunchGroup> launch_groups_of(const Kernel& kernel) {
  std::vector<LaunchGroup> groups;
  for (const auto& [key, shape] : kernel.shapes) {
    const std::int64_t blocks = blocks_of(shape.launch);
    if (shape.groups.empty()) {
      groups.push_back({blocks, shape.launch.block_threads, shape.count, shape.total_ns});
    }
    for (const TimeGroup& group : shape.groups) {
      groups.push_back({blocks, shape.launch.block_threads, group.count, group.total_ns});
    }
  }
  std::ranges::stable_sort(groups, std::greater(), &LaunchGroup::total_ns);
  groups.resize(groups.size() > 1 ? std::min(groups.size(), most_listed_groups) : 0);
  return groups;
}

Kernel finish(Launches& launches) {
  KernelReport& report = launches.kernel.report;
  if (launches.first_shape) {
    const std::vector<std::int64_t>& like_first_ns = launches.durations_ns[*launches.first_shape];
    report.first_ns = like_first_ns.front();
    report.slow_first_launch = starts_slowly(like_first_ns);
    std::vector<std::int64_t> all_ns;
    for (const auto& [key, durations_ns] : std::exchange(launches.durations_ns, {})) {
      all_ns.insert(all_ns.end(), durations_ns.begin(), durations_ns.end());
      if (std::vector<TimeGroup> groups = group_by_time(durations_ns); groups.size() > 1) {
        launches.kernel.shapes.at(key).groups = std::move(groups);
      }
    }
    report.median_ns = median_of(all_ns);
  }
  report.groups = launch_groups_of(launches.kernel);
  if (const Surroundings& around = launches.surroundings; around.runs > 0 && report.total_ns > 0) {
    launches.kernel.launches_in_a_row =
        static_cast<double>(report.count) / static_cast<double>(around.runs);
    launches.kernel.migration_share =
        static_cast<double>(around.migrating_ns) / static_cast<double>(report.total_ns.value());
  }
  if (const trace::Launch& launch = launches.kernel.main_shape().launch; blocks_of(launch) > 0) {
    report.launch = {blocks_of(launch), launch.block_threads, launch.shared_bytes,
                     launch.scratch_bytes, launch.registers};
  }
  return std::move(launches.kernel);
}

void mark_those_that_matter(std::vector<Kernel>& kernels) {
  const auto weight_of = [&](const Kernel& kernel) {
    return static_cast<double>(kernels.front().report.total_ns ? kernel.report.total_ns.value_or(0)
                                                               : kernel.report.count);
  };
  double whole = 0;
  for (const Kernel& kernel : kernels) {
    whole += weight_of(kernel);
  }
  double before = 0;
  for (std::size_t index = 0; index < std::min(kernels.size(), most_that_matter); ++index) {
    const double weight = weight_of(kernels[index]);
    kernels[index].report.matters =
        index == 0 ||
        weight >= (before < mattering_total * whole ? mattering_least : mattering_always) * whole;
    before += weight;
  }
}

}  // namespace

const ShapeTotals& Kernel::main_shape() const {
  return std::ranges::max_element(
             shapes, {},
             [](const auto& shape) { return std::pair(shape.second.total_ns, shape.second.count); })
      ->second;
}

std::vector<Kernel> list_kernels(const trace::Recording& recording, const Breakdown& breakdown) {
  const trace::Trace& timeline = recording.timeline;
  const std::vector<Surroundings> surroundings = survey_surroundings(timeline);
  std::vector<Launches> all;
  std::map<std::string, std::size_t> by_plain_name;
  std::vector<std::optional<std::size_t>> by_id(timeline.names.size());
  for (const trace::Event& event : timeline.events) {
    if (event.kind != trace::Kind::kernel) {
      continue;
    }
    std::optional<std::size_t>& index = by_id[event.name];
    if (!index) {
      const std::string& spelling = timeline.names[event.name];
      const std::string plain = trace::plain_name(spelling);
      index = by_plain_name.emplace(plain, all.size()).first->second;
      if (index == all.size()) {
        all.push_back({{.report = {.name = spelling.starts_with("_Z") ? plain : spelling},
                        .spelling = spelling}});
      }
      Kernel& kernel = all[*index].kernel;
      kernel.report.share_ns =
          kernel.report.share_ns.value_or(0) + std::llround(breakdown.kernel_share_ns[event.name]);
      kernel.gap_ns = kernel.gap_ns.value_or(0) + breakdown.kernel_gap_ns[event.name];
      all[*index].surroundings.runs += surroundings[event.name].runs;
      all[*index].surroundings.migrating_ns += surroundings[event.name].migrating_ns;
    }
    add_launch(all[*index], event, timeline);
  }

  std::vector<Kernel> kernels;
  for (Launches& launches : all) {
    Kernel& kernel = kernels.emplace_back(finish(launches));
    kernel.report.share_ns = kernel.report.total_ns ? kernel.report.share_ns : std::nullopt;
    const bool is_opening =
        breakdown.opening_kernel && by_id[*breakdown.opening_kernel] == kernels.size() - 1;
    const auto gaps = std::max<std::int64_t>(kernel.report.count - (is_opening ? 1 : 0), 1);
    kernel.gap_ns = recording.spans.empty()
                        ? std::nullopt
                        : std::optional(kernel.gap_ns.value_or(0) / static_cast<double>(gaps));
  }
  std::ranges::stable_sort(kernels, std::greater(), [](const Kernel& kernel) {
    return std::pair(kernel.report.total_ns, kernel.report.total_ns ? 0 : kernel.report.count);
  });
  const std::vector<std::string> short_names =
      trace::distinct_short_names(collect<std::string>(kernels, &Kernel::spelling));
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    kernels[index].report.short_name = short_names[index];
  }
  mark_those_that_matter(kernels);
  return kernels;
}

std::vector<std::size_t> match_names(const std::vector<std::string>& names,
                                     const std::string& pattern) {
  const std::string wanted = lower_case(trim(pattern));
  const std::array<std::function<bool(const std::string&)>, 4> tests{
      [&](const std::string& name) {
        return lower_case(name) == wanted || lower_case(trace::short_name(name)) == wanted;
      },
      [&](const std::string& name) { return lower_case(trace::function_name(name)) == wanted; },
      [&](const std::string& name) {
        return fnmatch(wanted.c_str(), trace::short_name(name).c_str(), FNM_CASEFOLD) == 0 ||
               fnmatch(wanted.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
      },
      [&](const std::string& name) {
        return !wanted.empty() && contains(lower_case(name), wanted);
      },
  };
  std::vector<std::size_t> matches;
  for (const auto& test : tests) {
    for (std::size_t index = 0; index < names.size(); ++index) {
      if (test(names[index])) {
        matches.push_back(index);
      }
    }
    if (!matches.empty()) {
      break;
    }
  }
  return matches;
}

std::vector<std::size_t> match_kernels(const std::vector<Kernel>& kernels,
                                       const std::string& pattern) {
  // As a table shows it, which may be with its middle left out.
  for (std::size_t index = 0; index < kernels.size(); ++index) {
    if (kernels[index].report.short_name == pattern &&
        pattern != trace::short_name(kernels[index].spelling)) {
      return {index};
    }
  }
  return match_names(
      collect<std::string>(kernels, [](const Kernel& kernel) { return kernel.report.name; }),
      pattern);
}

}  // namespace assay::diagnose
