#include "base/units.hpp"
#include "record/claim.hpp"
#include "report/table.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::report {
namespace {

std::string rate_line(const char* name, const std::optional<double>& rate, const char* what,
                      const std::vector<Trial>& trials, TrialKind kind) {
  if (!rate) {
    return fmt::format("{}: unavailable; no trial finished.\n", name);
  }
  const auto count = std::ranges::count(trials, kind, &Trial::kind);
  return fmt::format("{}: {:.1f}% ({:.0f} of {} {}).\n", name, 100 * *rate,
                     *rate * static_cast<double>(count), count, what);
}

}  // namespace

std::string calibration_text(const CalibrationRecord& record) {
  std::vector<Cells> spins;
  for (const Trial& trial : record.trials) {
    if (trial.expected_ns) {
      spins.push_back({format_duration(*trial.expected_ns), format_duration(trial.median_ns),
                       fmt::format("{:+.0f} ns", trial.median_ns - *trial.expected_ns),
                       std::string(name_of(trial.timer))});
    }
  }
  const CalibrationFigures figures = figures_of(record.trials);
  using enum Align;
  std::string text =
      format_table({{"Spin", right}, {"Read as", right}, {"Bias", right}, {"Timer"}}, spins);
  text += fmt::format("\nOn {}:\n", record.environment.devices.front().name);
  if (figures.timer_bias_ns) {
    text +=
        fmt::format("Timer bias: {:+.0f} ns at worst. It is in every time, and never subtracted.\n",
                    *figures.timer_bias_ns);
  }
  return text +
         rate_line("False alarms", figures.false_alarm_rate,
                   "comparisons of a kernel with itself were called faster or slower",
                   record.trials, TrialKind::self) +
         rate_line("Detection", figures.detection_rate, "slowdowns of 2% were called slower",
                   record.trials, TrialKind::slowdown);
}

}  // namespace assay::report
