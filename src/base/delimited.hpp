// Tables as spreadsheets and editors save them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

struct DelimitedRow {
  std::size_t number = 0;  ///< As a spreadsheet counts rows.
  std::vector<std::string> cells;
};

struct DelimitedTable {
  std::vector<std::string> columns;  ///< In lower case, with _ for spaces and hyphens.
  std::vector<DelimitedRow> rows;    ///< None is empty, and none is longer than the header.
};

/// The header is the first line that has the column `key`, and shows whether tabs, semicolons,
/// commas or bars separate the cells. `origin` names the text in messages.
DelimitedTable parse_delimited(std::string_view text, std::string_view key,
                               const std::string& origin);

}  // namespace assay
