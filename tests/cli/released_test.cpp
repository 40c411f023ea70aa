// The first release stored command lines, and no jobs. What it stored must still run again.
#include "base/collect.hpp"
#include "support/command.hpp"
#include "tools/bundle/verify.hpp"

namespace assay::test {
namespace {

using testing::ElementsAre;

class FirstRelease : public CommandTest {
 protected:
  static std::string stored(const std::string& name) {
    return source_path("tests/fixtures/released/v1-cpu/" + name);
  }
};

TEST_F(FirstRelease, ABundleRunsAgain) {
  const Outcome again = assay({"verify", stored("bench.tar.gz"), "--rerun", "--json"});
  ASSERT_EQ(again.status, 0) << again.out << again.err;
  EXPECT_EQ(again.json().at("rerun").at("holds"), true);
}

TEST_F(FirstRelease, ARecordsCommandBecomesTheJobOfItsBundle) {
  ASSERT_EQ(assay({"bundle", stored("record.json"), "-o", "new.tar.gz"}).status, 0);
  const evidence::BundleIndex index =
      evidence::index_of(evidence::open_bundle(folder.path() / "new.tar.gz"));
  ASSERT_TRUE(index.job);
  EXPECT_THAT(index.job.value().targets.at(0).dims, ElementsAre(Sweep{{1000, 2000, 3000}}));
  EXPECT_EQ(shell_text(index.rerun),
            "dot.cpp --dims 1000 --dims 2000 --dims 3000 --variant one-sum --device cpu --seed 7 "
            "--benchmark 5");
}

TEST_F(FirstRelease, ASpreadRunResumes) {
  folder.write("run/shards/plan.json", read_file(stored("plan.json")));
  const Outcome resumed = assay({"bench", "--resume", "run", "--json"});
  ASSERT_EQ(resumed.status, 0) << resumed.err;
  const Json record = resumed.json();
  EXPECT_THAT(
      collect<int>(record.at("results"), [](const Json& row) { return row.at("case_number"); }),
      ElementsAre(2, 2, 4, 4, 6, 6));  // The CPU's variant and the GPU's.
  EXPECT_EQ(record.at("hypothesis"), "Spins take their time");
  EXPECT_EQ(record.at("job").at("sampling").at("rounds"), 3);
}

TEST_F(FirstRelease, APortResumes) {
  ASSERT_EQ(assay({"verify", stored("port.tar.gz")}).status, 0);
  ASSERT_EQ(run({"tar", "-xzf", stored("port.tar.gz")}).status, 0);
  const Outcome resumed = assay({"port", "--resume", "assay-bundle", "--device", "cpu", "--json"});
  EXPECT_EQ(resumed.json().at("ported").at("status"), "pass") << resumed.err;
}

}  // namespace
}  // namespace assay::test
