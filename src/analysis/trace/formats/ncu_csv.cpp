// Nsight Compute's CSV: the details page, the raw page, and what the GUI exports.
#include "analysis/trace/formats/formats.hpp"
#include "analysis/trace/formats/ncu.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::trace {
namespace {

Column name_column(const Header& header) { return header.find({"kernelname", "functionname"}); }

NcuResults::Identity identity_of(const Table& table, Trace& trace) {
  const auto text = [&](std::string_view key) { return table.text(table.header().find({key})); };
  trace.process_id = table.integer(table.header().find({"processid"}));
  return {table.text(name_column(table.header())), text("gridsize"), text("blocksize"), text("cc"),
          table.integer(table.header().find({"invocations"}), 1)};
}

void read_details(Table& table, Trace& trace) {
  const Header& header = table.header();
  const Column name = name_column(header);
  const Column metric = header.find({"metricname"});
  const Column unit = header.find({"metricunit"});
  const Column value = header.find({"metricvalue", "average"});
  const Column advice = header.find({"ruledescription"});
  // A summary has no ID, and a result for each launch configuration.
  const std::array key_columns{header.find({"id"}), name, header.find({"gridsize"}),
                               header.find({"blocksize"})};
  NcuResults results(trace, table.style());
  std::string current;
  table.expect(name, metric);
  while (table.next()) {
    std::string key;
    for (const Column column : key_columns) {
      key.append(table.text(column)) += '\n';
    }
    if (key != std::exchange(current, key)) {
      results.begin(identity_of(table, trace));
    }
    if (table.text(metric).empty()) {
      // As the text page has it.
      const auto estimate = table.real(header.find({"estimatedspeedup"}));
      results.add_advice(
          fmt::format("Est. Speedup: {:f}% {}", estimate.value_or(0), table.text(advice)));
    } else {
      results.add_metric(table.text(metric), table.text(unit), table.text(value));
    }
  }
}

void read_raw(Table& table, Trace& trace) {
  const Header& header = table.header();
  const Column name = name_column(header);
  NcuResults results(trace, table.style());
  table.expect(name, name);
  while (table.next()) {
    results.begin(identity_of(table, trace));
    for (Column column = 0; column < header.size(); ++column) {
      if (contains(header[column].text, "_")) {
        results.add_metric(header[column].text, table.unit(column), table.text(column));
      }
    }
  }
}

/// The GUI's export is transposed: it opens with "ID,0,1,...", and has a column for each result.
std::optional<char> export_separator(Lines& lines) {
  for (const char separator : cell_separators) {
    Cells cells;
    if (cells.split(lines.line().substr(0, 64), separator) && lower_case(cells[0]) == "id" &&
        scale_decimal(cells[1], 0) && contains(lower_case(lines.look_ahead()), "function name")) {
      return separator;
    }
  }
  return std::nullopt;
}

void read_export(Lines& lines, Trace& trace) {
  const char separator = export_separator(lines).value();
  NumberStyle style(lines.name(), separator != ';');
  Cells cells;
  cells.split(lines.line(), separator);
  const std::size_t result_count = cells.size() - 1;
  std::vector<std::pair<Heading, std::vector<std::string>>> rows;
  while (lines.next()) {
    if (cells.split(lines.line(), separator) && cells.size() > 1) {
      rows.emplace_back(cells[0], std::vector<std::string>(cells.begin() + 1, cells.end()));
      std::ranges::for_each(cells, [&](std::string_view cell) { style.observe(cell); });
    }
  }

  NcuResults results(trace, style);
  // Results that no row has a cell for would cost time and tell nothing.
  std::erase_if(rows, [&](const auto& row) { return row.second.size() < (result_count + 1) / 2; });
  for (std::size_t result = 0; result < result_count; ++result) {
    const auto cell_of = [&](const auto& row) {
      return result < row.second.size() ? std::string_view(row.second[result]) : "";
    };
    const auto text = [&](std::string_view key) {
      const auto found =
          std::ranges::find_if(rows, [&](const auto& row) { return row.first.key == key; });
      return found != rows.end() ? cell_of(*found) : "";
    };
    const std::string capability = std::string(text("deviceattributecomputecapabilitymajor")) +
                                   "." + std::string(text("deviceattributecomputecapabilityminor"));
    results.begin({text("demangledname").empty() ? text("functionname") : text("demangledname"),
                   text("gridsize"), text("blocksize"), capability});
    for (const auto& row : rows) {
      if (contains(row.first.text, "_") || row.first.text == "Device Name") {
        results.add_metric(row.first.text, row.first.unit, cell_of(row));
      }
    }
  }
}

}  // namespace

const TableFormat ncu_details{"Nsight Compute details", DeviceKind::cuda,
                              [](const Header& header) {
                                return name_column(header) != no_column &&
                                       header.has({"metricname"}) &&
                                       header.has({"metricvalue", "average"});
                              },
                              read_details};

const TableFormat ncu_raw{"Nsight Compute raw", DeviceKind::cuda,
                          [](const Header& header) {
                            return name_column(header) != no_column && header.has({"id"}) &&
                                   header.has({"processid", "process", "gputimedurationsum"});
                          },
                          read_raw};

const TextFormat ncu_export{"Nsight Compute export", DeviceKind::cuda,
                            [](Lines& lines) { return export_separator(lines).has_value(); },
                            read_export};

}  // namespace assay::trace
