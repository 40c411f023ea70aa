#include "analysis/trace/formats/rows.hpp"

#include "support/files.hpp"

#include <fmt/format.h>

namespace assay::trace {
namespace {

// Enough for several batches, and on both sides of a batch's end.
constexpr std::array row_counts{0, 1, 4095, 4096, 4097, 8192, 20'000};

std::string numbered_rows(int count) {
  std::string text = "id,name,time\n";
  for (int row = 0; row < count; ++row) {
    // Some names are long, and some hold a line end.
    text += fmt::format("{},\"k{}{}\",7\n\n", row, std::string(row % 1000 == 3 ? 5000 : 0, 'x'),
                        row % 7 == 0 ? "\ny" : "");
  }
  return text;
}

RowLayout three_columns() {
  return {.columns = 3, .name = 1, .last_needed = 2, .is_header = [](std::string_view line) {
            return line == "other,table";
          }};
}

TEST(Rows, ComeInOrderAndStopAtTheNextHeader) {
  const test::TempFolder folder;
  for (const int count : row_counts) {
    SCOPED_TRACE(count);
    Input input(folder.write("rows", numbered_rows(count) + "1,2,3,4\nother,table\n5,6\n"));
    Lines lines(input);
    lines.next();
    Rows rows(lines, three_columns());
    std::size_t line = 0;
    for (int expected = 0; expected < count; ++expected) {
      const Row* row = rows.next();
      line += expected % 7 == 0 ? 3 : 2;
      ASSERT_NE(row, nullptr);
      ASSERT_EQ(row->cells[0], std::to_string(expected));
      ASSERT_EQ(row->fit, Row::Fit::whole);
      ASSERT_EQ(row->line, line);
      ASSERT_FALSE(rows.is_at_header());
    }
    EXPECT_EQ(rows.next()->fit, Row::Fit::broken);
    EXPECT_EQ(rows.next(), nullptr);
    EXPECT_TRUE(rows.is_at_header());
    EXPECT_EQ(lines.line(), "other,table");
  }
}

TEST(Rows, PassOnAFailureFromTheOtherThread) {
  const test::TempFolder folder;
  Input input(folder.write("rows", numbered_rows(10'000) + "other,table\n"));
  Lines lines(input);
  lines.next();
  RowLayout layout = three_columns();
  layout.is_header = [](std::string_view) -> bool { throw std::range_error("planted"); };
  Rows rows(lines, layout);
  const auto read_all = [&] {
    while (rows.next() != nullptr) {
    }
  };
  EXPECT_THROW(read_all(), std::range_error);
}

}  // namespace
}  // namespace assay::trace
