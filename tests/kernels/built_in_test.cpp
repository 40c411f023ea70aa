#include "base/layout.hpp"
#include "base/text.hpp"
#include "harness/plan/planner.hpp"
#include "harness/sample/case_runner.hpp"
#include "support/command.hpp"

namespace assay::test {
namespace {

/// Sizes on both sides of every tile and vector width.
const Command awkward_shapes = split(
    "sgemm --dims 1..2 1..5+2 1..4+3 --dims 63..65 16..17 127..129 --dims 300 1 300 --dims 1 20001 "
    "1 --dims 132 260 136 "
    "copy --dims 1..9 4095..4100 triad --dims 1..9 4095..4100 "
    "reduce --dims 1..9 255..257 8191..8193 65537 1000003 "
    "transpose --dims 1..4 1..4 --dims 63..68 31..32 --dims 68 132 --dims 1 4300000 "
    "scatter --dims 1..3 16..17 2049 70001 "
    "conv2d --dims 1..2 1..3 1..7+3 --dims 33 65 1..9 --dims 40 70 51 "
    "sqrt --dims 1..5 1..2 --dims 1025 12 spin --dims 1 --warmup 0 --benchmark 1",
    " ");

using BuiltIn = CommandTest;

TEST_F(BuiltIn, HostVariantsAreRightOnAwkwardShapes) { expect_all_right(bench(awkward_shapes)); }

TEST_F(BuiltIn, GpuVariantsAreRightOnAwkwardShapesInTheLaneModel) {
  expect_all_right(
      bench(split("sgemm --dims 1 5 4 --dims 65 17 129 --dims 132 68 136 copy --dims 3 4097 triad "
                  "--dims 5 4099 "
                  "reduce --dims 2 257 8193 transpose --dims 3 4 --dims 68 132 --dims 65 31 "
                  "scatter --dims 3 2049 "
                  "conv2d --dims 2 3 7 --dims 33 65 4 --dims 20 30 21 sqrt --dims 1025 3 "
                  "--benchmark 1 --wave both",
                  " ")));
}

// The CPU lists the kernels of wave 32, so this one, which only AMD has, is run directly.
TEST_F(BuiltIn, TheMatrixCeilingOfCdnaIsRightInTheLaneModel) {
  const OpenedDevice opened = open_device("lanes:64");
  Library library(opened.device->info());
  const Plan plan =
      make_plan({.targets = {{.name = "_fp16_matrix", .dims = {{{3}}}}}}, library, opened);
  const Case& planned = plan.subjects.at(0).cases.at(0);
  Heartbeat heartbeat;
  const Result row = CaseRunner(*opened.device, heartbeat)
                         .run(planned, library.bodies_of(planned.subject), {})
                         .at(0);
  EXPECT_EQ(row.status, Status::pass) << row.skip_reason << row.failure.value_or(Failure{}).message;
  EXPECT_LT(row.error.value(), 1e-6);
}

TEST_F(BuiltIn, ABuildWithNoGpuToolkitStillChecksGpuVariants) {
  const fs::path build = layout::prefix();
  fs::create_directories(folder.path() / "bin");
  fs::copy(build / "bin/assay", folder.path() / "bin");
  fs::copy(build / "lib", folder.path() / "lib",
           fs::copy_options::recursive | fs::copy_options::copy_symlinks);
  for (const fs::path& file : fs::directory_iterator(build / "lib/assay")) {
    if (const std::string name = file.filename();
        contains(name, "-cuda") || contains(name, "-hip")) {
      fs::remove(folder.path() / "lib/assay" / name);
    }
  }
  const Outcome outcome = run(
      {folder.path() / "bin/assay", "bench", "copy", "--dims", "9", "--benchmark", "1", "--json"});
  EXPECT_THAT(outcome.err, testing::HasSubstr("no GPU was found: this build has no"));
  EXPECT_EQ(row_of(outcome.json(), "vectorised").at("status"), "pass");
}

using GpuBuiltIn = GpuCommandTest;

TEST_F(GpuBuiltIn, VariantsAreRightOnAwkwardShapes) { expect_all_right(bench(awkward_shapes)); }

TEST_F(GpuBuiltIn, TheDefaultRunIsRight) { expect_all_right(bench({"--benchmark", "1"})); }

TEST_F(GpuBuiltIn, AHipFileRuns) { expect_all_right(bench({source_path("examples/saxpy.hip")})); }

TEST_F(GpuBuiltIn, IndicesPast32BitsAreRight) {
  const Outcome outcome =
      bench(split("copy --dims 4294967301 reduce --dims 4294967301 transpose --dims 65540 65540 "
                  "conv2d --dims 65537 65539 3 sgemm --dims 65540 4 65540 --warmup 0 --benchmark 1",
                  " "));
  if (outcome.err.find("does not fit in memory") != std::string::npos) {
    GTEST_SKIP() << outcome.err;
  }
  expect_all_right(outcome);
}

}  // namespace
}  // namespace assay::test
