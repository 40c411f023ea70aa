#include "report/table.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace assay::report {
namespace {

/// Counts UTF-8 characters, not bytes.
std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

}  // namespace

std::string format_table(const std::vector<Column>& columns, const std::vector<Cells>& rows) {
  std::vector<Cells> lines(1);
  std::ranges::transform(columns, std::back_inserter(lines.front()), &Column::title);
  lines.insert(lines.end(), rows.begin(), rows.end());
  std::vector<std::size_t> widths(columns.size());
  for (Cells& cells : lines) {
    for (std::size_t index = 0; index < cells.size(); ++index) {
      cells[index] = printable(cells[index]);
      widths.at(index) = std::max(widths.at(index), width_of(cells[index]));
    }
  }

  std::string text;
  for (const Cells& cells : lines) {
    std::string line;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const std::string padding(widths[index] - width_of(cells[index]), ' ');
      line +=
          columns[index].align == Align::right ? padding + cells[index] : cells[index] + padding;
      line += "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    text += line + "\n";
  }
  return text;
}

}  // namespace assay::report
