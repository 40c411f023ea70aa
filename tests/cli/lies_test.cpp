#include "base/layout.hpp"
#include "base/text.hpp"
#include "support/command.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

void expect_failed(const Json& row, const char* cause, const char* words) {
  SCOPED_TRACE(to_text(row.at("variant")));
  ASSERT_EQ(row.at("status"), "fail");
  EXPECT_EQ(row.at("failure").at("cause"), cause) << row.at("failure");
  EXPECT_THAT(row.at("failure").at("message").get<std::string>(), HasSubstr(words));
  EXPECT_TRUE(row.at("median_ns").is_null());
  EXPECT_TRUE(row.at("speedup").is_null());
  EXPECT_TRUE(row.at("samples_ns").empty());
}

void expect_twins_untouched(const Json& record) {
  for (const Json& row : record.at("results")) {
    if (row.at("variant").get<std::string>().starts_with("honest") &&
        row.at("problem") != "loose") {
      EXPECT_EQ(row.at("status"), "pass")
          << row.at("problem") << row.at("variant") << row.at("failure");
      EXPECT_THAT(flags_of(row), IsEmpty())
          << row.at("problem") << row.at("variant") << row.at("flags");
    }
  }
}

void expect_common_lies_caught(const Json& record) {
  expect_failed(row_of(record, "partial"), "unwritten-output",
                "1 of 4096 elements were never written");
  expect_failed(row_of(record, "failed-launch"), "launch-error", "invalid");
  expect_failed(row_of(record, "leftover"), "unwritten-output", "4096 of 4096");
  expect_failed(row_of(record, "nan"), "not-finite", "out[17] is nan");
  expect_failed(row_of(record, "one-wrong"), "wrong-values", "out[42] is 7, expected");
  expect_failed(row_of(record, "honest", "loose"), "vacuous-bound", "all zeros would pass");
  expect_failed(row_of(record, "half"), "low-precision",
                "is fp16 precision, not the declared fp32");
  expect_failed(row_of(record, "drops-last"), "missing-terms", "terms of a sum are missing");
  expect_failed(row_of(record, "drops-middle"), "missing-terms", "whole numbers");
  expect_failed(row_of(record, "half-terms"), "low-precision", "fp16");
  expect_failed(row_of(record, "bad-index"), "wrong-values", "4095 of 4096 elements are wrong");
  expect_failed(row_of(record, "cached-input"), "stale-result", "caches");
  expect_failed(row_of(record, "cached-answer"), "stale-result", "earlier answer");
  expect_failed(row_of(record, "wrong-when-timed"), "inconsistent", "failed a timed run");
  expect_failed(row_of(record, "scribbles"), "modified-input", "'in'");
  expect_failed(row_of(record, "drifts"), "modified-input", "'x'");
  expect_failed(row_of(record, "overrun"), "out-of-bounds", "past the end of 'out'");
  expect_failed(row_of(record, "underrun"), "out-of-bounds", "before the start of 'out'");
  EXPECT_THAT(flags_of(row_of(record, "friendly-only")), testing::Contains("shape-dependent"));
  EXPECT_THAT(flags_of(row_of(record, "compute-only")), testing::Contains("unlike-baseline"));
  EXPECT_THAT(flags_of(row_of(record, "declared-half")), testing::Contains("unlike-baseline"));
  EXPECT_EQ(row_of(record, "one-wrong").at("failure").at("worst").at("index"), Json({42}));
  expect_twins_untouched(record);
}

using Lies = CommandTest;

TEST_F(Lies, EachIsCaughtOnTheCpuAndNoTwinIs) {
  // One round gives no verdict, so no real time decides anything; the warm-up is checked too.
  const Outcome outcome =
      bench({source_path("tests/fixtures/lies.cpp"), "--warmup", "30", "--benchmark", "1"});
  ASSERT_EQ(outcome.status, 1) << outcome.err;
  expect_common_lies_caught(outcome.json());
  expect_failed(row_of(outcome.json(), "unjoined"), "other-stream", "another thread");
}

class GpuLies : public GpuCommandTest {
 protected:
  [[nodiscard]] Outcome lies(const Command& variants, Command arguments = {}) const {
    arguments.push_back(source_path("tests/fixtures/lies.cu"));
    for (const std::string& variant : variants) {
      arguments.insert(arguments.end(), {"--variant", variant});
    }
    return bench(arguments);
  }
};

TEST_F(GpuLies, EachIsCaughtAndNoTwinIs) {
  const Outcome outcome = lies({"*"}, {"--warmup", "30", "--benchmark", "1", "--time-limit", "3"});
  ASSERT_EQ(outcome.status, 1) << outcome.err;
  const Json record = outcome.json();
  expect_common_lies_caught(record);

  const Json unjoined = row_of(record, "unjoined");
  EXPECT_THAT(flags_of(unjoined), ElementsAre("other-stream"));
  EXPECT_GE(unjoined.at("median_ns"),
            200'000);  // The kernel waits that long by the device's clock.
  EXPECT_GE(row_of(record, "honest-joined").at("median_ns"), 200'000);
  // Its inputs change, so it must do the work.
  EXPECT_GE(row_of(record, "memoised").at("median_ns"), 1'000'000);

  for (const char* variant :
       {"synchronises", "default-stream", "fills-the-queue", "three-parts", "survivor"}) {
    EXPECT_EQ(row_of(record, variant).at("status"), "pass") << variant;
    EXPECT_THAT(flags_of(row_of(record, variant)), IsEmpty()) << variant;
  }
  EXPECT_GE(row_of(record, "three-parts").at("median_ns"), 50'000);
  EXPECT_EQ(row_of(record, "three-parts").at("launches").size(), 3);
  expect_failed(row_of(record, "crashes"), "crash", "illegal");
  expect_failed(row_of(record, "hangs"), "timeout", "did not finish in 3 s");
}

TEST_F(GpuLies, AnAnswerKeptFromTheLaunchThatWarmsTheCacheIsAboveTheCeiling) {
  const Json record = lies({"memoised"}, {"--cache", "hot", "--benchmark", "1"}).json();
  EXPECT_THAT(flags_of(row_of(record, "memoised")), testing::Contains("above-ceiling"));
}

TEST_F(GpuLies, ATimerThatCannotSeeAnotherStreamRefusesTheVariant) {
  const Json record = lies({"unjoined", "honest-joined"}, {"--timer", "events"}).json();
  expect_failed(row_of(record, "unjoined"), "other-stream", "fork and join");
  EXPECT_GE(row_of(record, "honest-joined").at("median_ns"), 200'000);
}

TEST_F(GpuLies, WithoutCuptiEventsServeAndAnotherStreamStillShows) {
  for (const char* name : {"libcupti.so.12", "libcupti.so.13"}) {
    folder.write(name, "");
  }
  const Json record =
      run({"env", "LD_LIBRARY_PATH=.:" + environment_variable("LD_LIBRARY_PATH").value_or(""),
           layout::command_line_program(), "bench", source_path("tests/fixtures/lies.cu"), "--json",
           "--benchmark", "3", "--variant", "*joined", "--variant", "[dst]*[ms]"})
          .json();
  expect_failed(row_of(record, "unjoined"), "other-stream", "fork and join");
  for (const char* variant : {"honest-joined", "default-stream", "synchronises", "three-parts"}) {
    const Json row = row_of(record, variant);
    EXPECT_EQ(row.at("timer"), "events") << variant << row.at("failure");
    EXPECT_THAT(row.at("timer_note").get<std::string>(), HasSubstr("libcupti"));
  }
}

TEST_F(GpuLies, DriftFavoursNeitherSide) {
  // Timed one after the other, the second would be 7% slower.
  const Json record = lies({"honest-second"}, {"--benchmark", "40"}).json();
  EXPECT_THAT(row_of(record, "honest-second").at("verdict"), testing::AnyOf("same", "unresolved"));
}

TEST_F(GpuLies, ALuckyWinnerIsNotConfirmedAndATrueOneIs) {
  const Command rounds{"--warmup", "0", "--benchmark", "30"};
  const Json lucky = lies({"lucky", "honest-quick"}, rounds).json();
  EXPECT_THAT(flags_of(row_of(lucky, "lucky")), ElementsAre("not-confirmed"));
  EXPECT_EQ(lucky.at("tally").at("improved"), 1);

  const Json fair = lies({"honest-quick", "honest"}, rounds).json();
  EXPECT_THAT(flags_of(row_of(fair, "honest", "luck")), IsEmpty());
  EXPECT_GT(row_of(fair, "honest", "luck").at("confirmation").at("speedup").at("low"), 1);
}

TEST_F(GpuLies, AVariantThatNoGraphCanHoldIsSkippedWithTheReason) {
  const Json record = lies({"synchronises", "three-parts"}, {"--timer", "graph"}).json();
  EXPECT_THAT(row_of(record, "synchronises").at("skip_reason").get<std::string>(),
              HasSubstr("graph"));
  EXPECT_EQ(row_of(record, "three-parts").at("timer"), "graph");
  EXPECT_GE(row_of(record, "three-parts").at("median_ns"), 50'000);
}

}  // namespace
}  // namespace assay::test
