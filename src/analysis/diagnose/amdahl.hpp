// What speeding up some parts of a program is worth to the whole.
#pragma once

#include "analysis/trace/exporter.hpp"
#include "record/explanation.hpp"

#include <optional>
#include <string>
#include <vector>

namespace assay::diagnose {

struct Part {
  std::string name;
  std::string short_name;
  double time_ns = 0;
  std::optional<double> effort;
  bool is_kernel = true;  ///< A table's rows all count as kernels.
};

struct Program {
  std::vector<Part> parts;
  double total_ns = 0;  ///< At least the parts' sum.
  std::vector<std::string> notices;
};

/// From a record, a profiler's output, or a typed table. `skip` applies to a profiler's output.
Program load_program(const fs::path& path, std::size_t skip, const trace::Exporter& exporter = {});

struct ChosenSpeedup {
  std::string pattern;
  double factor = 1;  ///< It may be infinite.
};

/// NAME=FACTOR.
ChosenSpeedup parse_speedup(const std::string& text);

AmdahlRecord apply_amdahl(const Program& program, const std::vector<ChosenSpeedup>& speedups,
                          std::optional<double> target);

}  // namespace assay::diagnose
