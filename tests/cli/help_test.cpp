#include "base/text.hpp"
#include "support/command.hpp"

namespace assay::test {
namespace {

using testing::HasSubstr;

using Help = CommandTest;

TEST_F(Help, EveryCommandHasAnExample) {
  const std::vector<std::string> commands = split(assay({"__complete", ""}).out, "\n");
  EXPECT_THAT(commands, testing::Contains("doctor"));
  for (const std::string& command : commands) {
    EXPECT_THAT(assay({command, "--help"}).out,
                testing::ContainsRegex("Examples?:\n  assay " + command));
  }
}

using Doctor = CommandTest;

TEST_F(Doctor, SaysWhatAMissingPartUnlocksAndHowToGetIt) {
  write_script("bin/sbatch", "");
  const Outcome outcome = run({"env", "PATH=" + (folder.path() / "bin").string(),
                               "CUDACXX=/nowhere", assay_path(), "doctor"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, testing::ContainsRegex("sbatch +/.*/bin/sbatch"));
  EXPECT_THAT(outcome.out, HasSubstr("nvcc is missing: CUDACXX names /nowhere"));
  EXPECT_THAT(outcome.out, HasSubstr("git is missing\n  It unlocks bench --against, and commits in "
                                     "records.\n  To get it: apt install git."));
}

}  // namespace
}  // namespace assay::test
