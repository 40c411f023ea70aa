#include "tools/tune/replay.hpp"

#include "base/collect.hpp"
#include "base/input.hpp"
#include "base/text.hpp"
#include "record/stored.hpp"
#include "tools/tune/tuner.hpp"

#include <unordered_map>

namespace assay::tune {
namespace {

constexpr std::size_t max_cache_bytes = std::size_t{1} << 30U;

// Older releases of Kernel Tuner give a configuration that failed this time.
constexpr double time_of_a_failure = 1e20;

Json read_cache(const fs::path& file) {
  Input input(file);
  while (input.read_more()) {
    if (input.pending().size() > max_cache_bytes) {
      throw bad_input("{} is larger than the limit of 1 GiB", file.string());
    }
  }
  std::string text = trim(input.pending());
  if (text.ends_with(',')) {  // Kernel Tuner closes the file only when its run ends.
    text.back() = '}';
    text += '}';
  }
  Json cache = parse_json(with_not_finite_as_null(std::move(text)), file);
  for (const char* const field : {"tune_params", "cache"}) {
    const Json* const found = json_tree::find_field(cache, field);
    if (found == nullptr || !found->is_object()) {
      throw bad_input(
          "{} is no cache file of Kernel Tuner's, since it lacks '{}'; one in the T4 format must "
          "be converted",
          file.string(), field);
    }
  }
  return cache;
}

std::vector<Parameter> parameters_in(const Json& cache) {
  std::vector<Parameter> parameters;
  for (const auto& [name, values] : json_tree::fields_of(cache.at("tune_params"))) {
    parameters.push_back({name, json_tree::elements_of(values)});
  }
  return parameters;
}

search::Samples samples_in(const Json& entry) {
  const Json* const time = json_tree::find_field(entry, "time");
  const double milliseconds = time != nullptr && time->is_number() ? json_tree::real_of(*time) : 0;
  if (milliseconds > 0 && milliseconds < time_of_a_failure) {
    return {.ns = {1e6 * milliseconds}};
  }
  const std::string text = time != nullptr ? value_text(*time) : "no time";
  return {Failure{contains(text, "Compilation") ? Cause::compile_error : Cause::launch_error,
                  "the file gives " + text}};
}

class CachedTimes final : public search::Evaluator {
 public:
  CachedTimes(const Json& cache, const Space& space) {
    for (const auto& [key, entry] : json_tree::fields_of(cache.at("cache"))) {
      const std::optional<Point> point = space.point_of(entry);
      if (!point) {
        throw bad_input("the entry '{}' has a value that tune_params does not list", key);
      }
      times_[*point] = samples_in(entry);
    }
  }

  [[nodiscard]] std::vector<Point> points() const {
    return collect<Point>(times_, [](const auto& entry) { return entry.first; });
  }

  std::vector<Point> allowed(std::span<const Point> points) override {
    return {points.begin(), points.end()};
  }
  [[nodiscard]] std::size_t batch_size() const override { return 1; }
  std::vector<search::Samples> measure(std::span<const Point> points,
                                       std::size_t /*rounds*/) override {
    return confirm(points);
  }
  std::vector<search::Samples> confirm(std::span<const Point> points) override {
    return collect<search::Samples>(points, [&](Point point) { return times_.at(point); });
  }

 private:
  std::unordered_map<Point, search::Samples> times_;
};

Shape problem_size_in(const Json& cache) {
  const Json* const size = json_tree::find_field(cache, "problem_size");
  Shape dims;
  for (const Json& extent : size != nullptr ? *size : Json()) {
    if (extent.is_number_unsigned()) {  // It may also be an expression.
      dims.push_back(json_tree::unsigned_of(extent));
    }
  }
  return dims;
}

/// A file has one time for each configuration, so only equal times are ties.
void name_winner(std::size_t allowed_points, BenchRecord& record) {
  const auto fastest = std::ranges::min_element(
      record.evaluated, {}, [](const Evaluation& one) { return one.median_ns.value_or(HUGE_VAL); });
  const std::optional<double> best_ns =
      fastest != record.evaluated.end() ? fastest->median_ns : std::nullopt;
  if (!best_ns) {
    return;
  }
  Winner& winner = record.best.emplace_back(Winner{fastest->problem,
                                                   fastest->variant,
                                                   fastest->dims,
                                                   fastest->config,
                                                   *best_ns,
                                                   {},
                                                   allowed_points});
  for (const Evaluation& other : record.evaluated) {
    if (other.median_ns == winner.median_ns && &other != &*fastest) {
      winner.ties.push_back({other.config, winner.median_ns});
    }
  }
}

}  // namespace

void replay_cache(const TuneJob& job, BenchRecord& record) try {
  const Json cache = read_cache(job.replay.value());
  const Space space(parameters_in(cache));
  CachedTimes times(cache, space);
  if (times.points().empty()) {
    throw bad_input("{} holds no configurations", job.replay.value().string());
  }
  const std::string kernel = value_text(cache.value("kernel_name", Json("kernel")));
  const Shape dims = problem_size_in(cache);
  record.spaces.push_back({"", kernel, space.parameters(), static_cast<double>(space.size())});

  search::Exploration exploration(space, times, times.points(), rules_of(job));
  exploration.run({}, [&](std::span<const search::Finding> findings) {
    for (const search::Finding& finding : findings) {
      record.evaluated.push_back({"", kernel, dims, space.configuration(finding.point),
                                  finding.median_ns, finding.failure});
    }
  });
  name_winner(times.points().size(), record);
  record.complete = true;
} catch (const Json::exception& error) {
  throw bad_input("{} is not laid out as a cache file of Kernel Tuner's ({})",
                  job.replay.value().string(), error.what());
}

}  // namespace assay::tune
