#include "base/cells.hpp"
#include "base/text.hpp"
#include "evidence/redact/formats.hpp"

#include <algorithm>

namespace assay::evidence {
namespace {

/// The columns of a table that hold something private.
struct PrivateColumns {
  char separator = ',';
  std::size_t count = 0;
  std::size_t kernel_name = 0;  ///< The cell that may hold separators without quotes.
  std::vector<std::pair<std::size_t, Private>> kinds;
};

std::optional<PrivateColumns> header_of(std::string_view line, Cells& cells) {
  for (const char separator : cell_separators) {
    if (line.find(separator) == std::string_view::npos || !cells.split(line, separator) ||
        cells.size() < 2 || std::ranges::any_of(cells, [](std::string_view cell) {
          return !cell.empty() && std::isdigit(static_cast<unsigned char>(cell.front())) != 0;
        })) {
      continue;
    }
    PrivateColumns columns{separator, cells.size(), cells.size()};
    for (std::size_t index = 0; index < cells.size(); ++index) {
      const std::string title = lower_case(cells[index]);
      columns.kernel_name =
          title.starts_with("kernel") && title.ends_with("name") ? index : columns.kernel_name;
      if (const Private kind = private_kind_of(title);
          kind != Private::no && !contains(title, "__")) {  // A metric has two underscores.
        columns.kinds.emplace_back(index, kind);
      }
    }
    if (!columns.kinds.empty() || columns.kernel_name < columns.count) {
      return columns;
    }
  }
  return std::nullopt;
}

void append_row(std::string_view line, const PrivateColumns& columns, Cells& cells,
                Redactor& redactor, std::string& result) {
  std::size_t done = 0;
  cells.split(line, columns.separator);
  const std::size_t excess = cells.size() - std::min(cells.size(), columns.count);
  for (const auto& [index, kind] : columns.kinds) {
    const std::string_view cell =
        cells.size() > 1 ? cells[index + (index > columns.kernel_name ? excess : 0)] : "";
    // One that had doubled quotes is a copy, and is left to the rules for text.
    if (!cell.empty() && std::less_equal()(line.data(), cell.data()) &&
        std::less()(cell.data(), line.data() + line.size())) {
      const auto begin = static_cast<std::size_t>(cell.data() - line.data());
      result += line.substr(done, begin - done);
      result += redactor.field(kind, cell);
      done = begin + cell.size();
    }
  }
  result += line.substr(done);
}

}  // namespace

std::string redacted_log(std::string_view text, Redactor& redactor) {
  std::string result;
  Cells cells;
  PrivateColumns columns;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    if (auto header = header_of(line, cells)) {
      columns = std::move(*header);
      result += line;
    } else if (columns.kinds.empty()) {
      result += line;
    } else {
      append_row(line, columns, cells, redactor, result);
    }
    result += text.substr(line.size(), 1);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  return redactor.text(result);
}

}  // namespace assay::evidence
