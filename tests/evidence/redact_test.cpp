#include "base/text.hpp"
#include "evidence/redact/formats.hpp"
#include "support/command.hpp"
#include "support/property.hpp"

#include <re2/re2.h>
#include <sqlite3.h>

namespace assay::evidence {
namespace {

using testing::HasSubstr;
using testing::Not;

class Redact : public test::CommandTest {
 protected:
  /// Every number and verdict that explain gives for a file, and its exit status.
  [[nodiscard]] std::string figures_of(const fs::path& file) const {
    static const RE2 text_field(
        R"re((?m)^ *("(name|short_name|kernel|path|command)": )?"([^"\\]|\\.)*",?$)re");
    test::Outcome outcome = assay({"explain", file, "--json"});
    if (!outcome.out.empty()) {
      Json record = outcome.json();
      record.erase("job");  // It holds the file's hash.
      outcome.out = to_text(record, 1);
    }
    RE2::GlobalReplace(&outcome.out, text_field, "");
    return std::to_string(outcome.status) + outcome.out;
  }

  /// All are copied first, since explain also reads a file's neighbours.
  void expect_same_figures(const fs::path& samples) const {
    std::map<fs::path, fs::path> copies;
    for (const fs::path& file : fs::recursive_directory_iterator(samples)) {
      if (fs::is_regular_file(file)) {
        copies[file] = folder.write(file.lexically_relative(samples), "");
        ASSERT_EQ(assay({"redact", file, "-o", copies[file]}).status, 0) << file;
      }
    }
    for (const auto& [file, copy] : copies) {
      EXPECT_TRUE(figures_of(copy) == figures_of(file)) << file;
    }
  }
};

TEST_F(Redact, GivesAValueOnePlaceholderAndKeepsFigures) {
  const test::Outcome copy = assay(
      {"redact",
       folder.write(
           "trace.json",
           R"({"note": "on zeta7 in /home/maria/x/app", "host_name": "zeta7", "pid": 4242, "ts": 1712345678901234.567, "env": {"HF": "hush"}})")});
  EXPECT_THAT(
      copy.out,
      testing::MatchesRegex(
          R"(\{"note": "on host-. in path-1/app", "host_name": "host-.", "pid": 5000001, "ts": 1712345678901234.567, "env": \{\}\})"));
}

TEST_F(Redact, FindsWhatALogGivesAway) {
  const std::string copy = assay({"redact", folder.write("run.log", R"(maria@zeta7:~/x$ ./app
==PROF== Connected to process 31337 (/scratch/maria/app)
zeta7:31337:31400 [0] NCCL INFO Using eth0:10.20.30.40<0>
GPU 0: NVIDIA H100 (UUID: GPU-0a1b2c3d-1111-2222-3333-444455556666)
WANDB_API_KEY=hush0hush1
buffer at 0x7f3a12c00000, owned by maria
[omega9:27182] signal on gpu-17.hpc.example.org
environ({'lower': 'hush'}) password = hush2hush3
opened "/data/my runs/a.txt", then /data/my runs/b.txt
saxpy took 12.345 ms on driver 550.54.15
  Threads   thread   221184
registers per thread: 128
)")})
                               .out;
  for (const char* const secret :
       {"maria", "zeta7", "31337", "31400", "scratch", "10.20", "0a1b2c3d", "hush", "7f3a",
        "omega9", "27182", "example", "runs"}) {
    EXPECT_THAT(copy, Not(HasSubstr(secret)));
  }
  EXPECT_THAT(copy, testing::EndsWith("saxpy took 12.345 ms on driver 550.54.15\n  Threads   "
                                      "thread   221184\nregisters per thread: 128\n"));
}

TEST_F(Redact, LeavesNoOldValueInADatabasesPages) {
  sqlite3* database = nullptr;
  ASSERT_EQ(sqlite3_open((folder.path() / "a.db").c_str(), &database), SQLITE_OK);
  EXPECT_EQ(sqlite3_exec(database,
                         "PRAGMA secure_delete = OFF; CREATE TABLE t (hostname, note); "
                         "INSERT INTO t VALUES ('zeta7', 'ran on zeta7'), ('omega9', 'gone'); "
                         "DELETE FROM t WHERE note = 'gone'",
                         nullptr, nullptr, nullptr),
            SQLITE_OK);
  sqlite3_close(database);
  EXPECT_THAT(
      assay({"redact", "a.db"}).out,
      testing::AllOf(HasSubstr("ran on host-"), Not(HasSubstr("zeta7")), Not(HasSubstr("omega9"))));
}

TEST_F(Redact, RefusesWhatItCannotReadAndABundleNamesIt) {
  folder.write("run/app.ncu-rep", std::string("NVR\0zeta7", 9));
  EXPECT_EQ(assay({"redact", "run/app.ncu-rep"}).status, 2);
  ASSERT_EQ(assay({"device", "--model", "H100", "--out", "run"}).status, 0);
  EXPECT_THAT(assay({"bundle", "run", "-o", "b.tar.gz"}).err,
              HasSubstr("left out: app.ncu-rep cannot be redacted"));
  EXPECT_THAT(assay({"redact", "run/record.json", "-o", "run/record.json"}).err,
              HasSubstr("would be lost"));
}

TEST_F(Redact, TheFixturesExplainToTheSameFigures) {
  expect_same_figures(test::source_path("tests/fixtures/traces"));
}

TEST_F(Redact, TheSharedProfilesExplainToTheSameFigures) {
  const fs::path samples = test::source_path("../shared/profiles");
  if (!fs::exists(samples)) {
    GTEST_SKIP() << "there is no ../shared";
  }
  expect_same_figures(samples);
}

TEST(RedactedJson, StaysJsonWithItsNumbersWhateverItsText) {
  test::expect_property([] {
    const auto text =
        rc::gen::container<std::string>(rc::gen::elementOf(std::string("/\\\"'@:=.{}[] \naZ_19")));
    const auto key = *rc::gen::element<std::string>("name", "host", "path", "pid", "env", "user",
                                                    "uuid", "token");
    const Json json{{key, *text},
                    {"list", {*text, {{key, *text}}}},
                    {"dur", *rc::gen::arbitrary<std::int64_t>()}};
    Redactor redactor;
    RC_ASSERT(Json::parse(redacted_json(to_text(json), redactor)).at("dur") == json.at("dur"));
  });
}

TEST(RedactedText, AnyBytesAreTakenAndNoLineIsLost) {
  test::expect_property([] {
    const auto text = *rc::gen::arbitrary<std::string>();
    Redactor redactor;
    RC_ASSERT(std::ranges::count(redacted_log(text, redactor), '\n') ==
              std::ranges::count(text, '\n'));
    RC_ASSERT(redacted_json(text, redactor).size() <= 20 * text.size());
  });
}

}  // namespace
}  // namespace assay::evidence
