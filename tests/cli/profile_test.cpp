#include "base/layout.hpp"
#include "base/text.hpp"
#include "support/command.hpp"
#include "support/mystery.hpp"
#include "tools/profile/variants.hpp"

#include <csignal>
#include <thread>

namespace assay::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

const Json& item_of(const Json& items, const std::string& name) {
  const auto found = std::ranges::find_if(
      items, [&](const Json& item) { return item.value("short_name", item.at("name")) == name; });
  if (found == items.end()) {
    throw std::runtime_error("there is no " + name + " in " + to_text(items).substr(0, 2000));
  }
  return *found;
}

/// Scripts stand in for the vendors' profilers, and log their arguments.
class StandInProfilers : public CommandTest {
 protected:
  void SetUp() override {
    write_script("bin/rocprofv3", R"(
      [ "$1" = --help ] && { echo "$FLAGS"; exit; }
      echo "$@" >> calls
      files="kernel_trace hip_api_trace marker_api_trace agent_info"
      [ "$1" = --pmc ] && { files=counters; [ -z "$FAIL" ] || exit 1; }
      while [ "$1" != -- ]; do [ "$1" = -d ] && out=$2; shift; done; shift
      mkdir -p "$out/node"
      for file in $files; do cp "$TRACES/rocprofv3_$file.csv" "$out/node/7_$file.csv"; done
      exec "$@")");
  }

  [[nodiscard]] Command profile(const Command& arguments, const Command& variables = {}) const {
    Command command{"/usr/bin/env", "PATH=" + (folder.path() / "bin").string() + ":/usr/bin:/bin",
                    "CUDA_HOME=/nowhere", "FLAGS=--pmc --collection-period",
                    "TRACES=" + source_path("tests/fixtures/traces")};
    for (const Command& part :
         {variables, {assay_path(), "profile", "--json", "--out", "run"}, arguments}) {
      command.insert(command.end(), part.begin(), part.end());
    }
    return command;
  }

  [[nodiscard]] std::vector<std::string> calls() const {
    return split(read_file(folder.path() / "calls"), "\n");
  }
};

TEST_F(StandInProfilers, RocprofGivesTheTimelineAndThenCountersForWhatMatters) {
  const Outcome outcome =
      run(profile({"--profiler", "rocprofv3", "--counters", "--delay", "1.5", "--duration", "2",
                   "--expect", "compute", "--", "echo", "a  $word"}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("a  $word\n"));
  EXPECT_THAT(outcome.err, HasSubstr("no counters for scale: a first launch is never counted"));
  ASSERT_EQ(calls().size(), 4);
  EXPECT_THAT(calls()[0], HasSubstr("--marker-trace --collection-period 1500:2000:1 "
                                    "--collection-period-unit msec --output-format csv"));
  EXPECT_THAT(calls()[1], HasSubstr("MfmaUtil"));
  EXPECT_THAT(calls()[1], HasSubstr("--kernel-include-regex blur --kernel-iteration-range [2-4] "));

  const Json record = outcome.json();
  EXPECT_EQ(record.at("kind"), "profile");
  EXPECT_EQ(record.at("kernel_ns"), 87'011);
  EXPECT_EQ(record.at("expectation").at("outcome"), "refuted");
  EXPECT_EQ(item_of(record.at("kernels").at(0).at("counters"), "VALUBusy").at("mean"), 19);
  EXPECT_TRUE(fs::exists(folder.path() / "run/timeline.json"));
  EXPECT_EQ(assay({"explain", "run", "--json"}).json().at("phases"), record.at("phases"));
  EXPECT_THAT(run(profile({"--profiler", "rocprofv3", "--", "true"})).err,
              HasSubstr("holds an earlier capture"));
}

/// A bench of one kernel, whose counters say that it moves 447 MB in 100 us. That is 84% of an
/// MI300X's peak.
class CountedBench : public StandInProfilers {
 protected:
  Result& add_row(const Dispatch& launch) {
    Result& row = record.results.emplace_back();
    row.median_ns = 100'000;
    row.launches = {launch};
    return row;
  }

  void explain() {
    folder.write("counters.csv",
                 "Dispatch_Id,Kernel_Name,Grid_Size,Workgroup_Size,Counter_Name,Counter_Value,"
                 "Start_Timestamp,End_Timestamp\n"
                 "1,\"void scale<Pair<float>>(float*)\",16777216,256,FETCH_SIZE,218500,0,100000\n"
                 "1,\"void scale<Pair<float>>(float*)\",16777216,256,WRITE_SIZE,218500,0,100000\n");
    write_script("bin/rocprofv3", fmt::format(R"(
      [ "$1" = --help ] && {{ echo --pmc; exit; }}
      cd {}; echo "$@" >> calls
      while [ "$1" != -d ]; do shift; done
      mkdir -p "$2" && cp counters.csv "$2/7_counter_collection.csv")",
                                              shell_text({folder.path()})));
    const std::string path = environment_variable("PATH").value();
    setenv("PATH", ((folder.path() / "bin").string() + ":" + path).c_str(), 1);

    const diagnose::TimedRows timed{.device = {.id = "hip:0",
                                               .kind = DeviceKind::hip,
                                               .name = "AMD Instinct MI300X",
                                               .architecture = "gfx942",
                                               .multiprocessors = 304},
                                    .folder = folder.path()};
    const auto ignore = [](const std::string&) {};
    diagnose::explain_rows(timed, {.message = ignore, .progress = ignore}, record);
    setenv("PATH", path.c_str(), 1);
  }

  const std::string kernel = "void scale<Pair<float> >(float*)";
  BenchRecord record;
};

TEST_F(CountedBench, RocprofDiagnosesTheVariants) {
  // rocprofiler-sdk gives a launch's grid, and ROCTracer does not.
  add_row({kernel, {65536, 1, 1}, {256, 1, 1}});
  add_row({kernel});
  explain();

  EXPECT_THAT(record.notices, testing::IsEmpty());
  for (const Result& row : record.results) {
    EXPECT_EQ(row.diagnosis.value().verdict, Bottleneck::dram_bandwidth);
  }
  EXPECT_THAT(calls().at(0), HasSubstr("--kernel-include-regex scale --output-format csv"));
}

TEST_F(CountedBench, ANoteSaysWhyTheShareOfPeakIsNotTheCounters) {
  constexpr double peak_bytes = 530e6;
  for (const double declared_bytes : {519e6, 460e6, 223e6}) {
    Result& row = add_row({kernel});
    row.work.bytes = declared_bytes;
    row.rate = Rate{.percent_of_peak = 100 * declared_bytes / peak_bytes};
  }
  explain();

  const auto notes_of = [&](std::size_t row) {
    return record.results.at(row).diagnosis.value().notes;
  };
  EXPECT_THAT(notes_of(0),
              ElementsAre(AllOf(HasSubstr("The table's 98% of peak"),
                                HasSubstr("which is 84% of peak, since reads that hit L2"))));
  EXPECT_THAT(notes_of(1), testing::IsEmpty());
  EXPECT_THAT(notes_of(2),
              ElementsAre(AllOf(HasSubstr("The table's 42% of peak"),
                                HasSubstr("which is 84% of peak, since some data is moved more"))));
}

TEST_F(StandInProfilers, AFailedPassLeavesTheTimeline) {
  const Outcome outcome =
      run(profile({"--profiler", "rocprofv3", "--counters", "--", "true"}, {"FAIL=1"}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("this is the timeline alone"));
  EXPECT_EQ(outcome.json().at("dispatches"), 3);
}

TEST_F(StandInProfilers, AnOldRocprofHasNoWindow) {
  const Outcome outcome =
      run(profile({"--profiler", "rocprofv3", "--delay", "1", "--", "true"}, {"FLAGS=--pmc"}));
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr("ROCm 6.4"));
  EXPECT_EQ(run(profile({"--profiler", "rocprofv3", "--", "true"})).status, 0);
}

TEST_F(StandInProfilers, AFailedProgramIsExplainedButNotRunAgain) {
  const Outcome outcome =
      run(profile({"--profiler", "rocprofv3", "--counters", "--", "sh", "-c", "exit 7"}));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.json().at("program").at("failure"), "exited with status 7");
  EXPECT_EQ(calls().size(), 1);
}

TEST_F(StandInProfilers, AnInterruptEndsTheProgramAndKeepsTheCapture) {
  const Outcome outcome =
      run(profile({"--profiler", "rocprofv3", "--", "sh", "-c", "touch started; exec sleep 200"}),
          [&](pid_t id) {
            for (int tries = 0; tries < 6000 && !fs::exists(folder.path() / "started"); ++tries) {
              std::this_thread::sleep_for(std::chrono::milliseconds(10));
            }
            kill(id, SIGTERM);
          });
  EXPECT_EQ(outcome.status, 130);
  EXPECT_EQ(outcome.json().at("complete"), false);
  EXPECT_EQ(outcome.json().at("dispatches"), 3);
}

TEST_F(StandInProfilers, MissingPermissionGetsTheRemedyAndTheTimeline) {
  if (!fs::exists(layout::module("capture-cuda"))) {
    GTEST_SKIP() << "this build has no CUDA support";
  }
  write_script("bin/ncu", R"(
    [ "$1" = --help ] && { echo per-launch-config; exit; }
    echo "$@" >> calls
    while [ "$1" != --log-file ]; do shift; done
    echo "==ERROR== ERR_NVGPUCTRPERM - The user does not have permission" > "$2"; exit 1)");
  const std::string launch = R"({"ph":"X","cat":"kernel","name":"_Z1kv","ts":1,"dur":50})";
  folder.write("timeline", "[" + launch + "," + launch + "]");
  const Outcome outcome = run(profile({"--profiler", "cupti", "--counters", "--", "sh", "-c",
                                       R"(cp timeline "$ASSAY_CAPTURE_FOLDER")"}));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("NVreg_RestrictProfilingToAdminUsers=0"));
  EXPECT_EQ(outcome.json().at("dispatches"), 2);
  EXPECT_THAT(calls().at(0), HasSubstr("--clock-control none --target-processes all --kernel-id "
                                       "::regex:^_Z1kv$:2 --filter-mode per-launch-config"));
}

TEST_F(StandInProfilers, GridsThatGrowWithEachStepAreNotAllCounted) {
  if (!fs::exists(layout::module("capture-cuda"))) {
    GTEST_SKIP() << "this build has no CUDA support";
  }
  write_script("bin/ncu", R"(
    [ "$1" = --help ] && { echo per-launch-config; exit; }
    echo "$@" >> calls)");
  std::string timeline = "[";
  for (int launch = 0; launch < 400; ++launch) {
    const int step = 1 + launch / 2;
    timeline += fmt::format(R"({{"ph":"X","cat":"kernel","name":"_Z1kv","ts":{},"dur":{},)"
                            R"("args":{{"grid":[{},1,1],"block":[32,1,1]}}}},)",
                            1000 * launch, step, step);
  }
  folder.write("timeline", timeline + "]");
  const Outcome outcome = run(profile({"--profiler", "cupti", "--counters", "--", "sh", "-c",
                                       R"(cp timeline "$ASSAY_CAPTURE_FOLDER")"}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(calls().at(0), HasSubstr("^_Z1kv$:2|399 "));
  EXPECT_THAT(calls().at(0), Not(HasSubstr("per-launch-config")));
}

TEST_F(StandInProfilers, NcusReportIsKeptAndItsLongestLaunchesAreCounted) {
  if (!fs::exists(layout::module("capture-cuda"))) {
    GTEST_SKIP() << "this build has no CUDA support";
  }
  write_script("bin/ncu", R"(
    [ "$1" = --help ] && { echo per-launch-config; exit; }
    echo "$@" >> calls
    while [ $# -gt 0 ]; do
      case $1 in --export) : > "$2";; --log-file) log=$2;; --page) page=$2;; esac; shift
    done
    cat "${page:-/dev/null}" > "$log")");
  folder.write(
      "raw",
      "ID,Kernel Name,gpu__time_duration.sum,dram__throughput.avg.pct_of_peak_sustained_elapsed\n"
      "0,_Z1kv,50000,5\n1,_Z1kv,500000,85\n");
  folder.write("source",
               "\"File Path\",\"k.cu\"\n\"Function Name\",\"_Z1kv\"\n"
               R"("Line No","Source","Address","Source","# Samples")"
               "\n"
               R"("3","y = x;","-","-","9")"
               "\n");
  std::string timeline = "[";
  for (int launch = 1; launch <= 9; ++launch) {
    timeline += fmt::format(R"({{"ph":"X","cat":"kernel","name":"_Z1kv","ts":{},"dur":{}}},)",
                            1000 * launch, launch % 3 == 0 ? 500 : 50);
  }
  folder.write("timeline", timeline + "]");
  const Outcome outcome = run(profile({"--profiler", "cupti", "--counters", "--", "sh", "-c",
                                       R"(cp timeline "$ASSAY_CAPTURE_FOLDER")"}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(calls().at(0), HasSubstr("^_Z1kv$:2|3 "));
  EXPECT_TRUE(fs::exists(folder.path() / "run/counters.ncu-rep"));
  const Json kernels = outcome.json().at("kernels");
  EXPECT_EQ(kernels.at(0).at("diagnosis").at("verdict"), "dram-bandwidth");
  EXPECT_EQ(kernels.at(0).at("diagnosis").at("lines").at(0).at("text"), "y = x;");
  EXPECT_EQ(assay({"explain", "run", "--json"}).json().at("kernels").at(0).at("groups"),
            kernels.at(0).at("groups"));
}

TEST_F(StandInProfilers, BenchOnACpuSaysThatItCannotExplain) {
  const Outcome outcome = bench({"copy", "--dims", "1000", "--explain"});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("--explain needs a GPU's counters"));
  EXPECT_TRUE(row_of(outcome.json(), "plain").at("diagnosis").is_null());
}

class GpuProfile : public GpuCommandTest {
 protected:
  void compile(const char* flag) const {
    const Outcome outcome =
        run({"nvcc", flag, "-std=c++20", "-arch=native", "-I" + source_path("include"),
             source_path("tests/fixtures/profiled.cu"), "-o", "program"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
  }
};

TEST_F(GpuProfile, SeesGraphsThreadsAndChildrenAndCountsWhatMatters) {
  compile("-lineinfo");
  const Outcome outcome =
      assay({"profile", "--counters", "--json", "--out", "run", "--", "./program"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, Not(HasSubstr("debug build")));
  const Json record = outcome.json();
  const Json& kernels = record.at("kernels");
  EXPECT_EQ(record.at("dispatches"), 15);
  EXPECT_EQ(item_of(kernels, "in_graph").at("count"), 6);
  EXPECT_EQ(item_of(kernels, "in_child").at("count"), 1);
  EXPECT_EQ(item_of(record.at("phases"), "step").at("dispatches"), 14);
  EXPECT_EQ(item_of(record.at("phases"), "copy-to-device").at("bytes"), 64 << 20);
  const Json& diagnosis = item_of(kernels, "by_columns").at("diagnosis");
  EXPECT_EQ(diagnosis.at("verdict"), "uncoalesced-access");
  EXPECT_EQ(diagnosis.at("launches"), 5);
  EXPECT_THAT(diagnosis.at("lines").at(0).at("text").get<std::string>(),
              HasSubstr("out[i] = 2 * in[i]"));
  EXPECT_TRUE(item_of(kernels, "in_graph").at("counters").empty());
  EXPECT_GT(record.at("program").at("capture_ns"), 0);
  const Json reopened = assay({"explain", "run/counters.ncu-rep", "--json"}).json();
  EXPECT_EQ(item_of(reopened.at("kernels"), "by_columns").at("diagnosis").at("lines"),
            diagnosis.at("lines"));
  // The folder does not say which program ran, so the commands that it suggests lack the name.
  const std::string again = assay({"explain", "run", "--json"}).out;
  EXPECT_EQ(Json::parse(replace_all(again, "./your-program", "./program")).at("kernels"), kernels);

  const Json window =
      assay({"profile", "--delay", "2", "--duration", "0.5", "--json", "--", "./program", "slow"})
          .json();
  EXPECT_THAT(window.at("dispatches").get<int>(), AllOf(testing::Gt(0), testing::Le(52)));
}

TEST_F(GpuProfile, SaysHowToGetLines) {
  compile("-O2");
  const Outcome outcome = assay({"profile", "--counters", "--", "./program"});
  EXPECT_THAT(outcome.out, HasSubstr("Build with -lineinfo"));
}

TEST_F(GpuProfile, WarnsOfADebugBuild) {
  compile("-G");
  const Outcome outcome = assay({"profile", "--", "./program", "fail"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("debug build (-G)"));
}

TEST_F(GpuProfile, BenchNamesEveryMystery) {
  const Outcome outcome = bench({"mystery", "reduce", "--dims", "2^26", "--explain"});
  expect_all_right(outcome);
  const Json record = outcome.json();
  for (const Json& row : record.at("results")) {
    if (row.at("variant") == "planted") {
      EXPECT_EQ(row.at("diagnosis").at("verdict"),
                mystery_verdicts.at(row.at("dims").at(0).get<std::size_t>() - 1));
    }
  }
  // One kernel with four grids, of which the first takes nearly all the time.
  const Json tree = row_of(record, "tree").at("diagnosis");
  EXPECT_NE(tree.at("verdict"), "launch-overhead");
  EXPECT_TRUE(tree.at("doubts").empty()) << tree.at("doubts");
}

}  // namespace
}  // namespace assay::test
