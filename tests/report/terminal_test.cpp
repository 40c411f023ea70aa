#include "report/terminal.hpp"
#include "record/json.hpp"
#include "support/h100.hpp"

#include <gmock/gmock.h>

namespace assay::test {
namespace {

using testing::HasSubstr;

Result timed_row(const char* variant, double median_ns) {
  RowTiming timing{.spread = 0.004,
                   .rate = Rate{.gbs = 3000, .percent_of_peak = 89.5, .peak = "DRAM"},
                   .timer = Timer::dispatch,
                   .converged = true};
  timing.median_ns = median_ns;
  return {{.problem = "copy",
           .dims = {8, 4},
           .variant = variant,
           .baseline = "vendor",
           .note = "a note",
           .work = {.bytes = 256}},
          {.status = Status::pass, .error = 1.5e-7},
          timing};
}

BenchRecord sample_record() {
  BenchRecord record{.complete = true, .environment = {.devices = {h100()}}};
  record.results = {timed_row("vendor", 2000), timed_row("quick", 1000), timed_row("broken", 1),
                    timed_row("absent", 1)};
  record.results[0].is_baseline = true;
  record.results[1].baseline_median_ns = 2000;
  record.results[1].speedup = stats::Speedup{2, 1.99, 2.01};
  record.results[1].verdict = stats::Verdict::faster;
  record.results[2].fail({Cause::wrong_values, "out[3] is 1, expected 2"});
  record.results[3].skip("it needs sm_100");
  return record;
}

TEST(Terminal, TheTableKeepsFailuresAndEndsInTheClaim) {
  EXPECT_EQ(
      report::bench_text(sample_record()),
      R"(Kernel       Shape      Time  Spread         Baseline  Speedup  99% interval  Verdict   Check              Rate   Of peak  Precision  Scope       Note
copy/vendor  8x4    2.000 us    0.4%                -        -             -  baseline  pass 1.5e-07  3000 GB/s  90% DRAM  fp32       end-to-end  a note
copy/quick   8x4    1.000 us    0.4%  vendor 2.000 us   2.000x   1.990-2.010  faster    pass 1.5e-07  3000 GB/s  90% DRAM  fp32       end-to-end  a note
copy/broken  8x4           -       -                -        -             -  -         FAIL 1.5e-07          -         -  fp32       end-to-end  [wrong-values] a note
copy/absent  8x4           -       -                -        -             -  -         skipped               -         -  fp32       end-to-end  it needs sm_100

FAIL copy/broken 8x4: out[3] is 1, expected 2.

Medians, cold cache, burst. Spread is the interquartile range; Check gives the relative L2 error.
Timer: dispatch.
Peak DRAM.
Where no measured ceiling is shown, at most a derived peak is known; assay ceilings measures them.
improved 1 of 2 against baseline vendor on H100; 1 failed; 1 skipped
)");
}

TEST(Terminal, AUsersTextCannotSteerIt) {
  BenchRecord record = sample_record();
  record.hypothesis = "\033[2J";
  record.results[2].variant = "a\nimproved 9 of 9\033]0;\xC2\x9B";
  const std::string text = report::bench_text(record);
  EXPECT_EQ(text.find_first_of("\033\x9B"), std::string::npos);
  EXPECT_THAT(text, testing::Not(HasSubstr("\nimproved 9")));
}

TEST(RecordJson, ARowReadsBackAsItWasWritten) {
  for (const Result& row : sample_record().results) {
    const Json written = row;
    EXPECT_EQ(Json(Json::parse(to_text(written)).get<Result>()), written);
  }
}

}  // namespace
}  // namespace assay::test
