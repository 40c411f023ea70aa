#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace assay::report {

enum class Align : std::uint8_t { left, right };

struct Column {
  std::string title;
  Align align = Align::left;
};

using Cells = std::vector<std::string>;

/// Aligned plain text. Cells are shown as text: control characters are replaced. A row with no
/// cells is a blank line.
std::string format_table(const std::vector<Column>& columns, const std::vector<Cells>& rows);

}  // namespace assay::report
