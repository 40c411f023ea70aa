#include "base/delimited.hpp"

#include "base/cells.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

#include <algorithm>

namespace assay {
namespace {

std::string column_name(std::string_view cell) {
  return join(split(lower_case(trim(cell)), " -"), "_");
}

std::size_t end_of_line(std::string_view text, std::size_t start) {
  return std::min(text.find_first_of("\r\n", start), text.size());
}

/// Up to the first line end that is outside quotes.
std::string_view first_row(std::string_view text, char separator) {
  Cells cells;
  std::size_t end = end_of_line(text, 0);
  bool is_closed = cells.split(text.substr(0, end), separator);
  while (!is_closed && end < text.size()) {
    const std::size_t start = end + 1;
    end = end_of_line(text, start);
    // This line begins inside quotes. Splitting the whole row again would take quadratic time.
    is_closed = cells.split('"' + std::string(text.substr(start, end - start)), separator);
  }
  return text.substr(0, end);
}

std::vector<DelimitedRow> split_rows(std::string_view text, char separator) {
  std::vector<DelimitedRow> rows;
  Cells cells;
  while (!text.empty()) {
    const std::string_view row_text = first_row(text, separator);
    text.remove_prefix(std::min(row_text.size() + 1, text.size()));
    cells.split(row_text, separator);

    DelimitedRow row{.number = rows.size() + 1};
    for (const std::string_view cell : cells) {
      row.cells.push_back(trim(cell));
    }
    while (!row.cells.empty() && row.cells.back().empty()) {
      row.cells.pop_back();
    }
    rows.push_back(std::move(row));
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
