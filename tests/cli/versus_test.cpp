#include "support/command.hpp"

namespace assay::test {
namespace {

using testing::HasSubstr;

/// The stand-in profiler reports the nanoseconds that a program writes to the file `times`.
class Versus : public CommandTest {
 protected:
  [[nodiscard]] Outcome versus(const std::string& baseline, const std::string& variant) const {
    write_script("bin/rocprofv3", R"(
      while [ "$1" != -- ]; do [ "$1" = -d ] && out=$2; shift; done; shift
      "$@" || exit
      { echo '"Kind","Agent_Id","Queue_Id","Kernel_Id","Kernel_Name","Correlation_Id","Start_Timestamp","End_Timestamp","Workgroup_Size_X","Workgroup_Size_Y","Workgroup_Size_Z","Grid_Size_X","Grid_Size_Y","Grid_Size_Z"'
        awk '{ printf "\"KERNEL_DISPATCH\",1,1,1,\"%s\",%d,%d,%d,64,1,1,640,1,1\n", $1, NR, NR * 1e7, NR * 1e7 + $2 }' times
      } > "$out/1_kernel_trace.csv")");
    return run({"env", "PATH=" + (folder.path() / "bin").string() + ":/usr/bin:/bin", assay_path(),
                "versus", baseline, variant, "--profiler", "rocprofv3", "--json"});
  }
};

TEST_F(Versus, PairsKernelsByNameAndKeepsTheLosses) {
  const Outcome outcome =
      versus(R"(printf 'a 400000\na 400000\nb 100000\nc 9000' > times; echo 7 in $$ ms)",
             "printf 'a 200000\\nb 125000' > times; echo 7 in 1 ms");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json rows = outcome.json().at("results");
  EXPECT_NEAR(rows.at(0).at("speedup").at("value"), 4, 1e-9);
  EXPECT_EQ(rows.at(0).at("shape"), "10x64");
  EXPECT_EQ(rows.at(0).at("samples_ns").size(), 10);
  EXPECT_EQ(rows.at(1).at("verdict"), "slower");
  EXPECT_EQ(rows.at(2).at("speedup"), nullptr);
  EXPECT_THAT(outcome.json().at("claim"), HasSubstr("improved 1 of 3 against"));
}

TEST_F(Versus, AProgramThatDisagreesOrFailsGetsNoTime) {
  const Outcome outcome = versus("echo a 2000 > times; echo 7", "echo a 1000 > times; echo 8");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(outcome.json().at("results").at(0).at("median_ns"), nullptr);
  EXPECT_THAT(versus("echo a 2000 > times", "exit 5").err,
              HasSubstr("exited with status 5, so it gets no time"));
}

}  // namespace
}  // namespace assay::test
