#include "base/delimited.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <csv.h>

#include <algorithm>

namespace assay {
namespace {

std::string column_name(std::string_view cell) {
  return join(split(lower_case(trim(cell)), " -"), "_");
}

std::vector<DelimitedRow> split_rows(std::string_view text, char separator) {
  std::vector<DelimitedRow> rows{{.number = 1}};
  const auto on_cell = [](void* cell, std::size_t length, void* state) {
    static_cast<decltype(rows)*>(state)->back().cells.push_back(
        trim({static_cast<const char*>(cell), length}));
  };
  const auto on_row_end = [](int, void* state) {
    auto& all = *static_cast<decltype(rows)*>(state);
    all.push_back({.number = all.size() + 1});
  };
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  csv_set_delim(&parser, separator);
  csv_set_space_func(&parser, [](unsigned char c) { return c == ' ' ? 1 : 0; });
  csv_parse(&parser, text.data(), text.size(), on_cell, on_row_end, &rows);
  csv_fini(&parser, on_cell, on_row_end, &rows);
  csv_free(&parser);
  for (DelimitedRow& row : rows) {
    while (!row.cells.empty() && row.cells.back().empty()) {
      row.cells.pop_back();
    }
  }
  return rows;
}

}  // namespace

DelimitedTable parse_delimited(std::string_view text, std::string_view key,
                               const std::string& origin) {
  for (const char separator : {'\t', ';', ',', '|'}) {
    std::vector<DelimitedRow> rows = split_rows(text, separator);
    const auto header = std::ranges::find_if(rows, [&](const DelimitedRow& row) {
      return row.cells.size() > 1 &&
             std::ranges::find(row.cells, key, column_name) != row.cells.end();
    });
    if (header == rows.end()) {
      continue;
    }
    DelimitedTable table;
    std::ranges::transform(header->cells, std::back_inserter(table.columns), column_name);
    for (auto row = header + 1; row != rows.end(); ++row) {
      if (row->cells.size() > table.columns.size()) {
        throw bad_input(
            "{}, row {}: there are more cells than columns; quote any cell that holds the "
            "separator",
            origin, row->number);
      }
      if (!row->cells.empty() && row->cells != header->cells) {
        table.rows.push_back(std::move(*row));
      }
    }
    return table;
  }
  throw bad_input(
      "{} has no header row with a column '{}'; separate columns with tabs, commas or semicolons",
      origin, key);
}

}  // namespace assay
