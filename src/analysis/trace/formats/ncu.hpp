// What the pages of Nsight Compute have in common.
#pragma once

#include "analysis/trace/trace.hpp"
#include "base/numbers.hpp"

#include <string_view>

namespace assay::trace {

/// What turns a unit such as "Kbyte", "GB/s", "Ghz" or "us" into bytes, hertz or nanoseconds.
double base_unit_factor(std::string_view unit);

/// Builds one profiled launch after another from its metrics.
class NcuResults {
 public:
  NcuResults(Trace& trace, const NumberStyle& style) : trace_(trace), style_(style) {}

  struct Identity {
    std::string_view name;
    std::string_view grid;  ///< Such as "(256, 256, 1)".
    std::string_view block;
    std::string_view capability;
    std::int64_t invocations = 1;  ///< More in a summary, whose values are averages.
  };

  void begin(const Identity& identity);
  void add_metric(std::string_view name, std::string_view unit, std::string_view value);

  /// The details page gives some figures only in the prose of its rules. They become counters
  /// whose names begin with "advice.".
  void add_advice(std::string_view text);

 private:
  void describe(std::string_view name, double value);

  Trace& trace_;
  const NumberStyle& style_;
  std::optional<std::uint32_t> event_;
  Launch launch_;
  std::int64_t blocks_ = 0;
  bool has_advice_ = false;
};

}  // namespace assay::trace
