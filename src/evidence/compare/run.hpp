// One run's times, whichever tool measured them.
#pragma once

#include "base/files.hpp"
#include "base/json.hpp"
#include "record/comparison.hpp"

#include <map>

namespace assay::evidence {

struct RunTime {
  double ns = 0;
  double low_ns = 0;  ///< The 99% interval within the run.
  double high_ns = 0;
  double spread = 0;
};

struct RunRow {
  ComparedRow own;  ///< With nothing yet of the other run.
  std::optional<RunTime> time;

  /// What must be alike for two times to be compared, such as "timer".
  std::map<std::string, std::string> conditions;
};

struct Run {
  std::string file;
  std::string tool;
  bool is_checked = false;
  bool is_on_gpu = false;
  std::vector<RunRow> rows;
  std::vector<std::string> notices;
};

/// From a record or its folder, or from the JSON of NVBench or Google Benchmark.
Run load_run(const fs::path& path);

/// `samples_ns` must be positive, and not empty.
RunTime time_of(const std::vector<double>& samples_ns);

Run nvbench_run(const Json& json);
Run google_benchmark_run(const Json& json);

}  // namespace assay::evidence
