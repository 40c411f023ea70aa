#include "compile/driver.hpp"
#include "compile/linked_files.hpp"
#include "support/files.hpp"

#include <atomic>
#include <thread>

namespace assay::compile {
namespace {

/// Its tool copies one file to the path that follows -o.
class Driver : public testing::Test {
 protected:
  StepResult copy() {
    return run_step({.command = {"sh", "-c", "sleep 0.02; echo said; cp in \"$2\"", "sh"},
                     .folder = folder.path(),
                     .inputs = {input}},
                    folder.path() / "cache", [&] { ++runs; });
  }

  test::TempFolder folder;
  fs::path input = folder.write("in", "one");
  std::atomic<int> runs = 0;
};

TEST_F(Driver, RunsAtOneTimeMakeAProductOnceAndAllGetItsOutput) {
  const auto use = [&] {
    const StepResult result = copy();
    EXPECT_EQ(read_file(result.product), "one");
    EXPECT_EQ(result.output, "said\n");
  };
  {
    const std::jthread first(use);
    const std::jthread second(use);
    use();
  }
  EXPECT_EQ(runs, 1);
}

TEST_F(Driver, AChangedInputOrADamagedEntryIsMadeAgainAndAFailureIsNotKept) {
  const fs::path product = copy().product;
  const fs::path manifest = product.parent_path() / "manifest.json";
  for (const auto& [file, text] :
       {std::pair{input, "two"}, {product, "tw"}, {manifest, "{\"sha"}, {manifest, "{}"}}) {
    runs = 0;
    write_file_atomically(file, text);
    EXPECT_EQ(read_file(copy().product), "two");
    EXPECT_TRUE(copy().succeeded);
    EXPECT_EQ(runs, 1) << file;
  }
  fs::remove(input);
  EXPECT_FALSE(copy().succeeded);
  EXPECT_FALSE(copy().succeeded);
}

TEST(LinkedFiles, AreTheUsersOwnAsTheLinkerWouldFindThem) {
  const test::TempFolder folder;
  for (const char* name : {"a/libx.a", "b/libx.so", "b/liby.a", "b/liby.so", "b/libcurve.a",
                           "b/libz.so.1", "cuda/libcudart.so", "cuda/libcublas.so"}) {
    folder.write(name, name);
  }
  const Recipe recipe = make_recipe(Language::cxx,
                                    {"-La", "-L", "b", "-Lcuda", "-lx", "-ly", "-lx", "-lcublas",
                                     "-lcurve", "-lm", folder.path() / "b/libz.so.1"},
                                    "");
  std::vector<std::string> names;
  for (const FileHash& file : hash_linked_files(recipe, folder.path())) {
    names.push_back(read_file(file.path));
  }
  EXPECT_THAT(names, testing::ElementsAre("a/libx.a", "b/liby.so", "b/libcurve.a", "b/libz.so.1"));
}

}  // namespace
}  // namespace assay::compile
