#include "base/layout.hpp"
#include "base/text.hpp"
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

TEST_F(BuiltIn, TheDefaultRunIsRight) { expect_all_right(bench({"--benchmark", "1"})); }

TEST_F(BuiltIn, ABuildWithoutCudaListsTheSameGpuVariants) {
  if (!fs::exists(layout::module("kernels-cuda"))) {
    GTEST_SKIP() << "this build has no GPU variants to compare with";
  }
  const fs::path build = layout::executable().parent_path().parent_path();
  fs::create_directories(folder.path() / "bin");
  fs::create_directories(folder.path() / "lib/assay");
  fs::copy(build / "bin/assay", folder.path() / "bin");
  for (const auto& file : fs::directory_iterator(build / "lib/assay")) {
    if (!file.path().stem().string().ends_with("-cuda")) {
      fs::copy(file, folder.path() / "lib/assay");
    }
  }
  const auto variants_of = [&](const fs::path& prefix) {
    const Json listing =
        run({prefix / "bin/assay", "bench", "--list", "--json", "--device", "cpu"}).json();
    std::vector<std::string> variants;
    for (const Json& problem : listing.at("problems")) {
      for (const Json& variant : problem.at("variants")) {
        variants.push_back(to_text({problem.at("name"), variant.at("name"), variant.at("precision"),
                                    variant.at("scope")}));
      }
    }
    return variants;
  };
  EXPECT_THAT(variants_of(folder.path()), testing::ContainerEq(variants_of(build)));
  EXPECT_THAT(run({folder.path() / "bin/assay", "bench", "spin", "--benchmark", "1"}).err,
              testing::HasSubstr("no GPU was found: this build has no CUDA support"));
}

using GpuBuiltIn = GpuCommandTest;

TEST_F(GpuBuiltIn, VariantsAreRightOnAwkwardShapes) { expect_all_right(bench(awkward_shapes)); }

TEST_F(GpuBuiltIn, TheDefaultRunIsRight) { expect_all_right(bench({"--benchmark", "1"})); }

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
