#pragma once

#include "record/environment.hpp"
#include "record/result.hpp"

#include <optional>
#include <string>
#include <vector>

namespace assay {

constexpr int schema_version = 1;

struct BenchRecord {
  bool complete = false;
  std::optional<std::string> hypothesis;
  Environment environment;
  Settings settings;
  std::vector<std::string> notices;
  std::vector<Result> results;
};

enum class TrialKind : std::uint8_t { timer, self, slowdown };
constexpr auto enum_names(TrialKind) { return std::array{"timer", "self", "slowdown"}; }

struct Trial {
  TrialKind kind = TrialKind::timer;
  std::string kernel;
  Timer timer = Timer::wall;
  double median_ns = 0;
  std::optional<double> expected_ns;
  std::optional<stats::Speedup> speedup;
  std::optional<stats::Verdict> verdict;
  std::vector<double> samples_ns;
  std::vector<double> baseline_samples_ns;
};

struct CalibrationRecord {
  bool complete = false;
  Environment environment;
  Settings settings;
  std::vector<std::string> notices;
  std::vector<Trial> trials;
};

}  // namespace assay
