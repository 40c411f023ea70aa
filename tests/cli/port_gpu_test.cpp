#include "support/command.hpp"
#include "support/porting.hpp"

namespace assay::test {
namespace {

using testing::HasSubstr;

/// A GPU node may have no libclang. ASSAY_TEST_PORTS then names a folder that holds, for each
/// source, what `assay port --no-run` made of it elsewhere, under the source's stem.
class GpuPort : public GpuCommandTest {
 protected:
  void SetUp() override {
    GpuCommandTest::SetUp();
    if (!IsSkipped() && !has_libclang() && !environment_variable("ASSAY_TEST_PORTS")) {
      GTEST_SKIP() << "this build has no libclang, and ASSAY_TEST_PORTS is not set";
    }
  }

  [[nodiscard]] Json port_on_gpu(const fs::path& source, Command options) const {
    if (const auto ports = environment_variable("ASSAY_TEST_PORTS")) {
      fs::copy(*ports / source.stem(), folder.path() / "out", fs::copy_options::recursive);
      options.insert(options.begin(), {"port", "--json", "--resume", "out"});
    } else {
      options.insert(options.begin(), {"port", "--json", source, "--out", "out"});
    }
    const Outcome outcome = assay(options);
    EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    return outcome.json();
  }
};

TEST_F(GpuPort, PtxAndTexturesAgreeWithTheHardware) {
  for (const char* name : {"ptx.cu", "textures.cu"}) {
    const Json record = port_on_gpu(port_fixture(name), {"--no-optimize"});
    const Json& check = record.at("ported").at("programs").at(0);
    if (record.at("environment").at("devices").at(0).at("kind") == "cuda") {
      EXPECT_EQ(check.at("self_check_only"), false) << check;
      EXPECT_EQ(check.at("compared_launches"), check.at("launches"));
    }
    EXPECT_EQ(check.at("exit_status"), 0);
    fs::remove_all(folder.path() / "out");
  }
}

TEST_F(GpuPort, AWrongRewriteIsRejectedAndEveryKernelGetsARow) {
  const Json record =
      port_on_gpu(source_path("examples/port/sparse_scatter.cu"),
                  {"--benchmark", "3", "--tries", "1", "--optimizer",
                   R"(sed -i 's/i < n) {$/i < n - 1) {/' "$ASSAY_SOURCE/sparse_scatter.cu")"});
  EXPECT_EQ(record.at("changes").back().at("outcome"), "wrong");
  EXPECT_THAT(record.at("changes").back().at("reason"),
              HasSubstr("after scatter (launch 1), buffer 3"));
  EXPECT_EQ(record.at("results").at(0).at("samples_ns").size(), 3);
  EXPECT_THAT(record.at("claim"), HasSubstr(" of 1 against Baseline A on "));
  EXPECT_EQ(record.at("optimized").at("status"), "pass");
}

}  // namespace
}  // namespace assay::test
