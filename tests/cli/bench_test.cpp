#include "base/layout.hpp"
#include "support/command.hpp"

#include <csignal>
#include <thread>

namespace assay::test {
namespace {

using testing::HasSubstr;

using Bench = CommandTest;

TEST_F(Bench, PrintsTheContractsFieldsAndKeepsTheSameRecord) {
  const Outcome outcome = bench(
      {"sgemm", "--dims", "33", "17", "9", "--hypothesis", "blocking helps", "--out", "here"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(read_file(folder.path() / "here/record.json"), outcome.out);
  const Json record = outcome.json();
  EXPECT_EQ(record.at("schema"), 1);
  EXPECT_EQ(record.at("kind"), "bench");
  EXPECT_EQ(record.at("complete"), true);
  EXPECT_EQ(record.at("hypothesis"), "blocking helps");
  EXPECT_THAT(record.at("claim").get<std::string>(),
              testing::ContainsRegex("^improved [0-2] of [12] against baseline .* on cpu"));

  const Json row = row_of(record, "blocked");
  EXPECT_EQ(row.at("problem"), "sgemm");
  EXPECT_EQ(row.at("dims"), Json({33, 17, 9}));
  EXPECT_EQ(row.at("precision"), "fp32");
  EXPECT_EQ(row.at("scope"), "end-to-end");
  EXPECT_EQ(row.at("status"), "pass");
  EXPECT_GT(row.at("error"), 0);
  EXPECT_LT(row.at("error"), 3e-7);
  EXPECT_EQ(row.at("work").at("flops"), 2 * 33 * 17 * 9);
  EXPECT_EQ(row.at("warmup_launches"), 1);
  auto samples = row.at("samples_ns").get<std::vector<double>>();
  ASSERT_EQ(samples.size(), 5);
  std::ranges::sort(samples);
  EXPECT_EQ(row.at("median_ns"), samples[2]);
  EXPECT_LE(row.at("speedup").at("low"), row.at("speedup").at("value"));
  EXPECT_GE(row.at("speedup").at("high"), row.at("speedup").at("value"));

  const Json& environment = record.at("environment");
  EXPECT_THAT(environment.at("command").get<std::string>(),
              HasSubstr("--dims 33 17 9 --hypothesis 'blocking helps'"));
  EXPECT_EQ(environment.at("sources").at(0).at("sha256").get<std::string>().size(), 64);
  EXPECT_EQ(environment.at("devices").at(0).at("id"), "cpu");
}

TEST_F(Bench, WithNoGpuSaysSoRunsHostVariantsAndChecksOrSkipsTheRest) {
  const Outcome outcome = run({"env", "CUDA_VISIBLE_DEVICES=", layout::command_line_program(),
                               "bench", "sgemm", "--dims", "16", "--benchmark", "2"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("no GPU was found"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("sgemm/blocked +16x16x16 [^\n]* pass"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex(
                               "sgemm/wgmma +16x16x16 [^\n]* skipped [^\n]*no GPU was found"));
  EXPECT_THAT(outcome.out,
              testing::ContainsRegex("sgemm/naive +16x16x16 +- [^\n]* pass [^\n]*wave 32, 64"));
  EXPECT_THAT(outcome.out, testing::ContainsRegex("\nimproved [^\n]*\n$"));
}

TEST_F(Bench, DimsBindToTheProblemBeforeThem) {
  const Json record = bench({"copy", "--dims", "5", "--dims", "8..32*2", "transpose", "--dims", "3",
                             "4", "sqrt", "--dims", "1e2", "--variant", "plain"})
                          .json();
  Json shapes = Json::array();
  for (const Json& row : record.at("results")) {
    if (row.at("variant") == "plain") {
      shapes.push_back({row.at("problem"), row.at("dims")});
    }
  }
  EXPECT_EQ(shapes, Json::parse(R"([["copy",[5]], ["copy",[8]], ["copy",[16]], ["copy",[32]],
                                    ["transpose",[3,4]], ["sqrt",[100,10]]])"));
}

TEST_F(Bench, BaselineAndVariantCanBeNamed) {
  const Json record =
      bench({"sgemm", "--dims", "8", "--variant", "bl*", "--baseline", "plain"}).json();
  EXPECT_EQ(record.at("results").size(), 2);
  EXPECT_EQ(row_of(record, "blocked").at("baseline"), "plain");
  EXPECT_EQ(row_of(record, "plain").at("is_baseline"), true);
}

TEST_F(Bench, TheAliasHasItsOwnCountsAndTakesOthers) {
  const Command alias{layout::command_line_program().replace_filename("sgemm_benchmark"),
                      "--json",
                      "--device",
                      "cpu",
                      "--dims",
                      "4",
                      "5",
                      "6"};
  const Json row = row_of(run(alias).json(), "plain");
  EXPECT_EQ(row.at("warmup_launches"), 5);
  EXPECT_EQ(row.at("samples_ns").size(), 20);

  Command overridden = alias;
  overridden.insert(overridden.end(), {"--benchmark", "3"});
  EXPECT_EQ(row_of(run(overridden).json(), "plain").at("samples_ns").size(), 3);
}

TEST_F(Bench, ListsWithoutRunning) {
  const Json listing = bench({"sgemm", "-a", "--list"}).json();
  EXPECT_EQ(listing.at("problems").at(0).at("shapes"),
            Json::parse("[[512,512,512], [1024,1024,1024], [256,384,640], [511,513,1025]]"));
  EXPECT_THAT(assay({"bench", "--list"}).out, HasSubstr("transpose --dims rows columns"));
  EXPECT_TRUE(fs::is_empty(folder.path()));
}

TEST_F(Bench, BadInputGetsOneMessageAndItsStatus) {
  struct Refusal {
    Command arguments;
    int status;
    const char* words;
  };
  folder.write("notes.txt", "");
  const std::vector<Refusal> refusals{
      {{"gemm"}, 2, "no built-in problem 'gemm'; choose from sgemm,"},
      {{"copy", "--variant", "nope"}, 2, "--variant nope matches nothing"},
      {{"copy", "--baseline", "nope"}, 2, "--baseline nope is not a variant"},
      {{"copy", "--baseline", "scalar"}, 3, "cannot run on cpu"},
      {{"copy", "--dims", "0"}, 2, "whole number of 1 or more"},
      {{"sgemm", "--dims", "4", "-4", "4"}, 2, "-4 is not a size"},
      {{"copy", "--dims", "99999999999999999999999"}, 2, "too large"},
      {{"copy", "--dims", "many"}, 2, "'many' is not a size"},
      {{"copy", "--dims"}, 2, "--dims"},
      {{"sgemm", "--dims", "2^40", "2^40", "2^40"}, 2, "more than 64 bits"},
      {{"sgemm", "--dims", "4", "4"}, 2, "sgemm takes 3 dims (m k n)"},
      {{"copy", "--dims", "1e13"}, 2, "does not fit in memory"},
      {{"copy", "--benchmark", "0"}, 2, "--benchmark takes a whole number"},
      {{"copy", "--warmup=-1"}, 2, "--warmup takes a whole number"},
      {{"copy", "--cache", "warm"}, 2, "one of cold, hot"},
      {{"copy", "--device", "tpu"}, 2, "'tpu' is not a device"},
      {{"copy", "--device", "cuda:99"}, 3, ""},
      {{"copy", "--device", "hip:0"}, 3, "HIP"},
      {{"copy", "--frobnicate"}, 2, "--frobnicate"},
      {{"copy", "--out", "notes.txt"}, 2, "--out"},
      {{"copy", "--", "-O2"}, 2, "apply to a kernel file"},
      {{"absent.cu"}, 2, "there is no file absent.cu"},
      {{"notes.txt"}, 2, "not a kernel file"},
  };
  for (const Refusal& refusal : refusals) {
    SCOPED_TRACE(shell_text(refusal.arguments));
    const Outcome outcome = bench(refusal.arguments);
    EXPECT_EQ(outcome.status, refusal.status);
    EXPECT_THAT(outcome.err, HasSubstr(refusal.words));
    EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
    EXPECT_EQ(outcome.out, "");
  }
  EXPECT_FALSE(fs::exists(folder.path() / "assay-runs"));
}

TEST_F(Bench, RunningNothingIsNoSuccess) {
  const Outcome outcome = bench({"sgemm", "--dims", "8", "--variant", "naive"});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(row_of(outcome.json(), "naive").at("status"), "skipped");
}

TEST_F(Bench, ACrashOrAHangCostsOnlyItsOwnRow) {
  const Outcome outcome = bench({source_path("tests/fixtures/faults.cpp"), "--time-limit", "2"});
  ASSERT_EQ(outcome.status, 1) << outcome.err;
  const Json record = outcome.json();
  const auto failure_of = [&](const char* variant) {
    return to_text(row_of(record, variant).at("failure"));
  };
  EXPECT_THAT(failure_of("crashes"), HasSubstr("signal 11"));
  EXPECT_THAT(failure_of("exits"), HasSubstr("exited with status 0"));
  EXPECT_THAT(failure_of("hangs"), HasSubstr("did not finish in 2 s"));
  EXPECT_THAT(failure_of("unchecked"), HasSubstr("the reference failed: host() reads an input"));
  EXPECT_FALSE(row_of(record, "chatty").at("speedup").is_null());
  EXPECT_THAT(outcome.err, HasSubstr("chatter"));

  EXPECT_FALSE(row_of(record, "orphan").at("median_ns").is_null());
  EXPECT_TRUE(row_of(record, "orphan").at("speedup").is_null());
}

TEST_F(Bench, CtrlCKeepsFinishedRows) {
  const fs::path file = folder.path() / "record.json";
  const Outcome outcome = run(
      {layout::command_line_program(), "bench", "--device", "cpu", "--out", ".", "spin", "--dims",
       "1", "5000000"},
      [&](pid_t process) {
        for (int wait = 0; wait < 3000 && (!fs::exists(file) ||
                                           read_file(file).find("median_ns") == std::string::npos);
             ++wait) {
          std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        kill(process, SIGINT);
      });
  EXPECT_EQ(outcome.status, 130);
  EXPECT_THAT(outcome.out, HasSubstr("the run is incomplete"));
  const Json record = Json::parse(read_file(file));
  EXPECT_EQ(record.at("complete"), false);
  EXPECT_EQ(row_of(record, "spin").at("dims"), Json({1}));
}

TEST_F(Bench, AnEarlierRecordIsKept) {
  folder.write("record.json", "earlier");
  ASSERT_EQ(bench({"spin", "--dims", "1", "--out", "."}).status, 0);
  EXPECT_EQ(read_file(folder.path() / "record.1.json"), "earlier");
}

TEST_F(Bench, CalibrateReportsItsFiguresWithTheirTrials) {
  const Outcome outcome =
      assay({"calibrate", "--device", "cpu", "--trials", "4", "--benchmark", "20", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json record = outcome.json();
  EXPECT_EQ(record.at("kind"), "calibrate");
  EXPECT_EQ(record.at("trials").size(), 4 + 4 + 2);
  EXPECT_GT(record.at("timer_bias_ns"), 0);  // A spin cannot end early.
  EXPECT_TRUE(record.at("false_alarm_rate").is_number());
  EXPECT_TRUE(record.at("detection_rate").is_number());
}

using GpuBench = GpuCommandTest;

TEST_F(GpuBench, RecordsTheDeviceItsClockAndTheLaunch) {
  const Json record = bench({"copy", "--dims", "1024", "--variant", "scalar"}).json();
  const Json row = row_of(record, "scalar");
  EXPECT_EQ(row.at("timer"), "dispatch") << row.at("timer_note");
  EXPECT_EQ(row.at("check").at("reference"), "gpu");
  EXPECT_EQ(row.at("clocks_mhz").size(), row.at("samples_ns").size());
  EXPECT_EQ(row.at("launches").at(0).at("grid"), Json({4, 1, 1}));
  EXPECT_THAT(row.at("launches").at(0).at("name").get<std::string>(), HasSubstr("copy_scalar"));
  EXPECT_EQ(row.at("rate").at("fits_cache"), true);
  EXPECT_TRUE(row.at("rate").at("percent_of_peak").is_null());
  for (const char* field : {"driver", "runtime", "profiler", "clock_mhz"}) {
    EXPECT_FALSE(record.at("environment").at("devices").at(0).at(field).is_null()) << field;
  }
}

TEST_F(GpuBench, EveryTimerSeesTheWholeSpin) {
  for (const char* cache : {"cold", "hot"}) {
    const Json row =
        row_of(bench({"spin", "--dims", "50", "--timer", "all", "--cache", cache}).json(), "spin");
    EXPECT_EQ(row.at("timers").size(), 5);
    for (const Json& reading : row.at("timers")) {
      EXPECT_GE(reading.at("median_ns"), 50'000) << reading;
    }
    EXPECT_GE(row.at("first_launch_ns"), 50'000);
  }
}

TEST_F(GpuBench, AKernelOfManyBlocksIsNotTraced) {
  const Json record = bench({"copy", "--dims", "102400000", "--variant", "scalar"}).json();
  EXPECT_EQ(row_of(record, "scalar").at("timer"), "events");
  EXPECT_EQ(row_of(record, "vendor").at("timer"), "events");
}

TEST_F(GpuBench, BlockingLaunchesDoNotDeadlock) {
  const Outcome outcome = run({"env", "CUDA_LAUNCH_BLOCKING=1", layout::command_line_program(),
                               "bench", "spin", "--dims", "10", "--benchmark", "5"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("the launch blocks the host"));
}

}  // namespace
}  // namespace assay::test
