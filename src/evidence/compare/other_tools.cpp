#include "base/text.hpp"
#include "evidence/compare/run.hpp"

#include <re2/re2.h>

#include <cmath>

namespace assay::evidence {
namespace {

constexpr double z_of_99_percent = 2.576;

/// NVBench writes numbers as strings.
std::optional<double> positive_number(const Json& value) {
  const Json number =
      value.is_string() ? Json::parse(value.get<std::string>(), nullptr, false) : value;
  return number.is_number() && number > 0 ? std::optional(number.get<double>()) : std::nullopt;
}

RunTime time_of_mean(double mean_ns, double relative_deviation, double count) {
  const double margin = 1 + z_of_99_percent * relative_deviation / std::sqrt(count);
  return {mean_ns, mean_ns / margin, mean_ns * margin};
}

/// Before 2022, summaries were keyed by their titles.
std::optional<double> summary_of(const Json& state, const char* tag, const char* title) {
  const auto summaries = state.find("summaries");
  if (summaries == state.end() || summaries->is_null()) {
    return std::nullopt;
  }
  if (summaries->is_object()) {
    return summaries->contains(title)
               ? positive_number(summaries->at(title).at("value").at("value"))
               : std::nullopt;
  }
  for (const Json& summary : *summaries) {
    for (const Json& datum : summary.at("tag") == tag ? summary.at("data") : Json::array()) {
      if (datum.at("name") == "value") {
        return positive_number(datum.at("value"));
      }
    }
  }
  return std::nullopt;
}

struct Repetitions {
  std::vector<double> samples_ns;
  std::map<std::string, double> aggregates_ns;
  double count = 1;
  bool has_failed = false;

  [[nodiscard]] std::optional<RunTime> time() const {
    if (has_failed || (samples_ns.empty() && !aggregates_ns.contains("mean"))) {
      return std::nullopt;
    }
    if (!samples_ns.empty()) {
      return time_of(samples_ns);
    }
    const double mean_ns = aggregates_ns.at("mean");
    return time_of_mean(mean_ns,
                        aggregates_ns.contains("stddev") ? aggregates_ns.at("stddev") / mean_ns : 0,
                        count);
  }
};

double nanoseconds_in(const std::string& unit) {
  const std::map<std::string, double> units{{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}};
  if (!units.contains(unit)) {
    throw bad_input("'{}' is not a time_unit of Google Benchmark's", unit);
  }
  return units.at(unit);
}

}  // namespace

Run nvbench_run(const Json& json) {
  Run run{.tool = "NVBench", .is_on_gpu = true};
  std::map<Json, std::string> devices;
  for (const Json& device : json.at("devices")) {
    devices[device.at("id")] = device.at("name");
  }
  for (const Json& benchmark : json.at("benchmarks")) {
    for (const auto& [key, state] : benchmark.at("states").items()) {
      RunRow& row = run.rows.emplace_back(
          RunRow{{.variant = benchmark.at("name"), .shape = state.value("name", key)}});
      if (const auto mean = summary_of(state, "nv/cold/time/gpu/mean", "Average GPU Time (Cold)")) {
        row.time = time_of_mean(
            1e9 * *mean,
            summary_of(state, "nv/cold/time/gpu/stdev/relative",
                       "GPU Relative Standard Deviation (Cold)")
                .value_or(0),
            summary_of(state, "nv/cold/sample_size", "Number of Samples (Cold)").value_or(1));
        row.conditions = {{"device", devices[state.value("device", Json())]},
                          {"timer", "NVBench's events"},
                          {"cache state", "cold"}};
      }
    }
  }
  return run;
}

Run google_benchmark_run(const Json& json) {
  static const RE2 aggregate_name("(.*)_(mean|median|stddev|cv|BigO|RMS)");
  Run run{.tool = "Google Benchmark"};
  std::map<std::string, Repetitions> by_name;
  for (const Json& entry : json.at("benchmarks")) {
    std::string name = entry.at("name");
    std::string aggregate;
    if (entry.value("run_type", "") == "aggregate") {
      aggregate = entry.value("aggregate_name", "other");
      name = entry.value("run_name", name);
    } else if (std::string stem; !entry.contains("run_type") &&
                                 RE2::FullMatch(name, aggregate_name, &stem, &aggregate)) {
      name = stem;
    }
    if (aggregate == "BigO" || aggregate == "RMS") {
      continue;
    }
    const auto [found, is_new] = by_name.try_emplace(name);
    if (is_new) {
      run.rows.push_back({{.variant = name}});
    }
    Repetitions& repetitions = found->second;
    repetitions.has_failed |= entry.value("error_occurred", false);
    repetitions.count = positive_number(entry.value("repetitions", Json())).value_or(1);
    if (const auto time = positive_number(entry.value("real_time", Json()))) {
      (aggregate.empty() ? repetitions.samples_ns.emplace_back()
                         : repetitions.aggregates_ns[aggregate]) =
          *time * nanoseconds_in(entry.value("time_unit", "ns"));
    }
  }
  // Its file names no device, and the clock that it gives varies from run to run.
  const std::string device = fmt::format(
      "{} CPUs", to_text(json.value("context", Json::object()).value("num_cpus", Json())));
  for (RunRow& row : run.rows) {
    const Repetitions& repetitions = by_name[row.own.variant];
    row.own.status = repetitions.has_failed ? std::optional(Status::fail) : std::nullopt;
    row.own.samples_ns = repetitions.samples_ns;
    row.time = repetitions.time();
    row.conditions = {{"device", device}, {"timer", "Google Benchmark's real time"}};
  }
  return run;
}

}  // namespace assay::evidence
