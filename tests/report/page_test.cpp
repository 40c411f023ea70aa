#include "base/text.hpp"
#include "pages/html.hpp"
#include "support/command.hpp"
#include "support/property.hpp"
#include "support/released.hpp"

#include <unistd.h>

namespace assay::report {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::string> missing_items(const Json& record) {
  std::vector<std::string> names;
  for (const ChecklistItem& item : checklist_of(stored_record(record, ""), {}).items) {
    if (!item.lacks.empty()) {
      names.push_back(item.name);
    }
  }
  return names;
}

TEST(Checklist, EachItemFailsForItsOwnReasonAlone) {
  EXPECT_THAT(missing_items(test::released_record()), ElementsAre());
  for (const auto& [field, value, item] : std::vector<std::tuple<std::string, Json, std::string>>{
           {"/hypothesis", " ", "hypothesis stated"},
           {"/complete", false, "checks passed"},
           {"/results/1/status", "fail", "checks passed"},
           {"/results/1/check/input_sets", Json::array(), "same inputs"},
           {"/results/1/warmup_launches", 0, "warm-up excluded"},
           {"/environment/sources/0/flags", Json::array({"-O3", "-G"}), "optimised build"},
           {"/environment/devices/0/driver", nullptr, "environment complete"},
           {"/results/1/flags", Json::parse(R"([{"kind": "throttled"}])"), "no throttling"}}) {
    Json record = test::released_record();
    record[Json::json_pointer(field)] = value;
    EXPECT_THAT(missing_items(record), ElementsAre(item)) << field;
  }
  const auto with_rows = [](const auto& change) {
    Json record = test::released_record();
    std::ranges::for_each(record.at("results"), change);
    return missing_items(record);
  };
  EXPECT_THAT(with_rows([](Json& row) { row["samples_ns"] = {1, 2, 3, 4}; }),
              ElementsAre(HasSubstr("5 samples")));
  EXPECT_THAT(with_rows([](Json& row) { row["dims"] = {1024}; }),
              ElementsAre(HasSubstr("irregular")));
  EXPECT_THAT(with_rows([](Json& row) { row.erase("scope"); }), ElementsAre("scope labelled"));
  EXPECT_THAT(with_rows([](Json& row) { row["speedup"] = nullptr; }),
              ElementsAre("baseline named"));
}

TEST(Page, ANameAddsNoMarkupAndNoFormula) {
  const StoredRecord plain = stored_record(test::released_record(), "");
  const auto marks_of = [&](const std::string& name) {
    StoredRecord record = plain;
    auto& bench = std::get<BenchRecord>(record.typed);
    bench.results.resize(2);
    bench.hypothesis = "x" + name;
    for (Result& row : bench.results) {
      row.variant = row.baseline = "x" + name;
    }
    const Page page = page_of(record, {});
    const std::string markdown = replace_all(replace_all(markdown_of(page), "\\\\", ""), "\\|", "");
    return std::array{std::ranges::count(html_of(page, record, {}), '<'),
                      std::ranges::count(markdown, '|'), std::ranges::count(markdown, '<'),
                      std::ranges::count(markdown, '\n'), std::ranges::count(csv_of(page), '\n')};
  };
  const auto expected = marks_of("");
  test::expect_property([&] {
    RC_ASSERT(marks_of(*rc::gen::container<std::string>(
                  8, rc::gen::elementOf(std::string("<>|\\`\"'&\n\r,=a\xC2\x9B")))) == expected);
  });
  Json record = test::released_record();
  record["results"][0]["problem"] = "=SUM(A1)";
  EXPECT_THAT(csv_of(page_of(stored_record(record, ""), {})), HasSubstr("\n'=SUM"));
}

class Browser : public test::CommandTest {
 protected:
  void SetUp() override {
    if (!find_program("chromium")) {
      GTEST_SKIP() << "there is no chromium";
    }
  }

  /// What the body of a JavaScript function returns, when it runs in the record's page.
  [[nodiscard]] Json in_page(const Json& json, const std::string& script,
                             const Command& options = {}) const {
    const StoredRecord record = stored_record(json, "");
    const fs::path page = folder.write(
        "page.html", html_of(page_of(record, {}), record, {}) +
                         "<script>document.documentElement.textContent = JSON.stringify((() => {" +
                         script + "})())</script>");
    Command command{"chromium",
                    "--headless",
                    "--disable-gpu",
                    "--disable-quic",
                    "--no-first-run",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--disable-sync",
                    "--host-resolver-rules=MAP * ~NOTFOUND",
                    "--user-data-dir=" + (folder.path() / "profile").string(),
                    "--dump-dom",
                    "file://" + page.string()};
    extend(command, options);
    extend(command, geteuid() == 0 ? Command{"--no-sandbox"} : Command());
    const std::string dump = run(command).out;
    return Json::parse(dump.substr(dump.find('['), dump.rfind(']') - dump.find('[') + 1));
  }
};

TEST_F(Browser, SortsAndFiltersTenThousandRowsAndShowsOnlySome) {
  Json record = test::released_record();
  Json row = record["results"][1];
  record["results"].clear();
  row["samples_ns"] = {1, 2, 3};
  for (int number = 0; number < 10'000; ++number) {
    row["variant"] = fmt::format("<img src=x onerror=alert(1)>{}", number);
    row["median_ns"] = 500 + number * 7919 % 10'000;
    record["results"].push_back(row);
  }
  EXPECT_EQ(in_page(record, R"(
    const rows = document.querySelector("tbody").rows;
    const heading = document.querySelectorAll("th")[3];
    const first = () => (heading.click(), rows[0].cells[3].dataset.n);
    const seen = [rows.length, first(), first(), document.images.length];
    const filter = document.querySelector("input");
    filter.value = ">9999";
    filter.dispatchEvent(new Event("input"));
    return [...seen, rows.length, rows[0].cells[0].textContent.endsWith("alert(1)>9999")];)"),
            Json::parse(R"([200, "500", "10499", 0, 1, true])"));
}

TEST_F(Browser, FollowsTheReadersColoursAndFetchesNothing) {
  const std::string script = R"(
    const shade = (colour) => Number(colour.match(/\d+/)[0]);
    const paper = shade(getComputedStyle(document.body).backgroundColor);
    return [paper > 128, Math.abs(paper - shade(getComputedStyle(document.querySelector("svg text.end")).fill)) > 128,
            document.querySelectorAll("[src], [href]").length];)";
  EXPECT_EQ(in_page(test::released_record(), script), Json::parse("[true, true, 0]"));
  EXPECT_EQ(in_page(test::released_record(), script, {"--force-dark-mode"}),
            Json::parse("[false, true, 0]"));
}

}  // namespace
}  // namespace assay::report
