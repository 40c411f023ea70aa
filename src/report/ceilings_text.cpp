#include "base/text.hpp"
#include "base/units.hpp"
#include "report/table.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

namespace assay::report {

std::string ceilings_text(const CeilingsRecord& record) {
  std::vector<Cells> lines;
  for (const Ceiling& ceiling : record.ceilings) {
    if (!ceiling.value) {
      lines.push_back({ceiling.name, "unavailable", "", "", "", ceiling.unavailable});
      continue;
    }
    lines.push_back(
        {ceiling.name, format_figure(*ceiling.value) + " " + ceiling.unit,
         ceiling.percent_of_peak ? fmt::format("{:.1f}%", *ceiling.percent_of_peak) : "-",
         ceiling.health ? fmt::format("{} (from {:g}%)", name_of(*ceiling.health),
                                      ceiling.healthy_from_percent.value_or(0))
                        : "-",
         ceiling.kernel, ceiling.peak});
  }
  return format_table({{"Ceiling"},
                       {"Measured", Align::right},
                       {"Of peak", Align::right},
                       {"Health"},
                       {"Kernel"},
                       {"Peak"}},
                      lines) +
         findings_text(record.results) +
         printable(fmt::format("Checked medians, {}, on {}", name_of(record.settings.load),
                               record.environment.devices.front().name))
             .insert(0, "\n") +
         (record.complete ? ".\n" : "; the run is incomplete.\n");
}

}  // namespace assay::report
