#include "base/cells.hpp"
#include "base/delimited.hpp"
#include "base/json_stream.hpp"
#include "base/numbers.hpp"
#include "base/text.hpp"
#include "support/files.hpp"
#include "support/property.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;

TEST(ScaleDecimal, KeepsEveryDigitOfATimestamp) {
  EXPECT_EQ(scale_decimal("1737686401661000.001", 3), 1737686401661000001);
  EXPECT_EQ(scale_decimal("2.670947", 6), 2670947);
  EXPECT_EQ(scale_decimal("1.5e-3", 9), 1500000);
  EXPECT_EQ(scale_decimal("-0.0005", 3), -1);
  EXPECT_EQ(scale_decimal("0.0004999", 3), 0);
  for (const char* text : {"", ".", "1.2.3", "12 us", "e5", "1e", "1e19", "99999999999999999999"}) {
    EXPECT_EQ(scale_decimal(text, 0), std::nullopt) << text;
  }
}

TEST(ScaleDecimal, ReadsBackAnyTimeInMicroseconds) {
  expect_property([] {
    const auto nanoseconds =
        *rc::gen::resize(100, rc::gen::inRange<std::int64_t>(0, INT64_MAX / 2));
    RC_ASSERT(scale_decimal(fmt::format("{}.{:03}", nanoseconds / 1000, nanoseconds % 1000), 3) ==
              std::optional(nanoseconds));
  });
}

std::optional<double> read_among(std::initializer_list<const char*> others, const char* text,
                                 bool assume_point) {
  NumberStyle style("file", assume_point);
  for (const char* other : others) {
    style.observe(other);
  }
  return style.real(text);
}

TEST(NumberStyle, AnAmbiguousNumberFollowsTheOthers) {
  EXPECT_EQ(read_among({}, "124,056", true), 124056);
  EXPECT_EQ(read_among({"84,48"}, "124.056", true), 124056);
  EXPECT_EQ(read_among({"84,48"}, "124,056", true), 124.056);
  EXPECT_EQ(read_among({"84.48"}, "124.056", false), 124.056);
  EXPECT_EQ(read_among({"1.345.542,89"}, "1.420832", true), 1.420832);
  EXPECT_EQ(read_among({}, "0,125", false), 0.125);
  EXPECT_EQ(read_among({}, "1 234 567,5", false), 1234567.5);
  EXPECT_EQ(read_among({}, "nan", true), std::nullopt);
  EXPECT_THAT([] { read_among({}, "124,056", false); }, refuses_with("decimal or thousands"));
  EXPECT_THAT([] { read_among({"84,48", "1,400,000"}, "124,056", false); },
              refuses_with("124,056"));
}

std::vector<std::string> cells_of(std::string_view line, char separator = ',') {
  Cells cells;
  EXPECT_TRUE(cells.split(line, separator));
  return {cells.begin(), cells.end()};
}

TEST(Cells, TakesQuotesAsProfilersWriteThem) {
  EXPECT_THAT(cells_of(R"(1, "a, b" ,,"say ""hi""",x ,,)"),
              ElementsAre("1", "a, b", "", "say \"hi\"", "x"));
  EXPECT_THAT(cells_of(R"(7,"range "one" of two",8)"),
              ElementsAre("7", "range \"one\" of two", "8"));
  EXPECT_FALSE(Cells().split(R"(1,"cut, sho)", ','));
}

TEST(Cells, ReadsBackWhatWasQuoted) {
  expect_property([] {
    const char separator = *rc::gen::elementOf(cell_separators);
    const auto inside =
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("a1 ,;|\t\"()")));
    auto cells = *rc::gen::nonEmpty(rc::gen::container<std::vector<std::string>>(inside));
    std::vector<std::string> quoted;
    for (std::string& cell : cells) {
      cell = fmt::format("<{}>", cell);
      quoted.push_back(fmt::format("\"{}\"", replace_all(cell, "\"", "\"\"")));
    }
    RC_ASSERT(cells_of(join(quoted, std::string(1, separator)), separator) == cells);
  });
}

TEST(Delimited, AQuotedLineBreakStaysInItsCellAndItsRow) {
  const DelimitedTable table =
      parse_delimited("Our GPUs\n\nDevice;Release notes\nA;\"one\n\"\"two\"\"; three\n\"\nB;\t\n",
                      "device", "file");
  EXPECT_THAT(table.columns, ElementsAre("device", "release_notes"));
  ASSERT_EQ(table.rows.size(), 2);
  EXPECT_THAT(table.rows[0].cells, ElementsAre("A", "one\n\"two\"; three"));
  EXPECT_THAT(table.rows[1].cells, ElementsAre("B"));
  EXPECT_EQ(table.rows[1].number, 5);
}

TEST(Delimited, ReadsBackWhatASpreadsheetSaved) {
  expect_property([] {
    const std::string separator(1, *rc::gen::elementOf(cell_separators));
    const auto inside =
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("a1 ,;|\t\"\n")));
    const auto cells = *rc::gen::container<std::vector<std::string>>(inside);
    std::string text = "A title\nkey" + separator + "note\n";
    for (const std::string& cell : cells) {
      text += fmt::format("x{}\"<{}>\"\n", separator, replace_all(cell, "\"", "\"\""));
    }
    const DelimitedTable table = parse_delimited(text, "key", "file");
    RC_ASSERT(table.rows.size() == cells.size());
    for (std::size_t index = 0; index < cells.size(); ++index) {
      RC_ASSERT(table.rows[index].cells.at(1) == "<" + cells[index] + ">");
    }
  });
}

TEST(Lines, AreWholeAcrossBlocksWhateverEndsThem) {
  const TempFolder folder;
  const std::vector<std::string> wanted{"first", std::string(Input::block_bytes + 17, 'x'), "",
                                        "last"};
  for (const char* ending : {"\n", "\r\n", "\r"}) {
    Input input(folder.write("text", "\uFEFF" + join(wanted, ending)));
    Lines lines(input);
    std::vector<std::string> found;
    while (lines.next()) {
      found.emplace_back(lines.line());
    }
    EXPECT_TRUE(found == wanted);
    EXPECT_FALSE(lines.is_terminated());
  }
}

TEST(Lines, AnEndlessOneIsRefused) {
  Input input("/dev/zero");
  EXPECT_THAT([&] { Lines(input).next(); }, refuses_with("limit of 64 MiB"));
}

TEST(JsonStream, GivesTheObjectsAtAPathUpToAFault) {
  const TempFolder folder;
  Input input(
      folder.write("json", R"({"a": {"b": [{"c": [1, 2.50], "d": {"e": "x"}}, {"c": 3}, {"c": 4)"));
  std::vector<std::string> seen;
  const auto fault =
      stream_json(input, {{"a.b", [&](const JsonItem& item) {
                             seen.push_back(fmt::format("{} {} {}", item.all("c").size(),
                                                        item.all("c").back(), item["d.e"]));
                           }}});
  EXPECT_THAT(seen, ElementsAre("2 2.50 x", "1 3 "));
  EXPECT_EQ(fault, "it is truncated");

  Input deep(folder.write("deep", std::string(100'000, '[')));
  EXPECT_THAT([&] { stream_json(deep, {}); }, refuses_with("limit of 256 levels"));
}

}  // namespace
}  // namespace assay::test
