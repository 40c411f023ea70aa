#include "base/layout.hpp"
#include "support/command.hpp"

namespace assay::test {
namespace {

using testing::HasSubstr;

class Hardware : public CommandTest {
 protected:
  /// With a cache and a configuration folder of this test's own.
  [[nodiscard]] Outcome isolated(const Command& arguments) const {
    Command command{"env", "ASSAY_CACHE=cache", "XDG_CONFIG_HOME=config",
                    layout::command_line_program()};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return run(command);
  }
};

TEST_F(Hardware, DeviceAndSpecPrintTheContractsFields) {
  const Json device = isolated({"device", "--model", "mi300x", "--json"}).json();
  EXPECT_EQ(device.at("kind"), "device");
  EXPECT_EQ(device.at("devices").at(0).at("name"), "MI300X");
  EXPECT_DOUBLE_EQ(device.at("devices").at(0).at("peaks").at("bandwidth_gbs"), 5324.8);
  EXPECT_THAT(isolated({"device", "--model", "T4"}).out,
              HasSubstr("(unverified: api_mem_clock_mhz)"));
  EXPECT_FALSE(isolated({"device", "--json"}).json().at("devices").empty());

  const Json spec = isolated({"spec", "H100 3958 TFLOPS FP8", "--json"}).json();
  EXPECT_EQ(spec.at("traps"), Json({"engine", "sparsity", "peak"}));
  EXPECT_NEAR(spec.at("usable").at("value"), 1978.9, 0.1);
  EXPECT_THAT(isolated({"spec", "H100 2700 TFLOPS FP8"}).out,
              HasSubstr("Nothing in the catalogue reproduces 2700 TFLOP/s"));
}

TEST_F(Hardware, AUsersDeviceServesEveryCommand) {
  folder.write("config/assay/devices.tsv",
               "device,target,cu,boost_mhz,opc_fp32_vec\r\nAcme Z9,sm_99,100,1000,256\r\n");
  EXPECT_THAT(isolated({"device", "--model", "acme z9"}).out,
              HasSubstr("100 SMs x 256 x 1000 MHz = 25.6 TFLOP/s"));
  EXPECT_THAT(isolated({"spec", "Acme Z9 25.6 TFLOPS FP32"}).out,
              HasSubstr("One reading reproduces it"));
}

TEST_F(Hardware, BadInputIsRefused) {
  folder.write("notes.txt", "nothing here");
  for (const Command& arguments : std::vector<Command>{{"device", "--model", "Z9"},
                                                       {"device", "--from", "absent"},
                                                       {"device", "--from", "notes.txt"},
                                                       {"device", "--from", "/dev/zero"},
                                                       {"device", "--model", "T4", "--topology"},
                                                       {"spec"},
                                                       {"spec", "H100", "3958", "TFLOPS"}}) {
    const Outcome outcome = isolated(arguments);
    EXPECT_EQ(outcome.status, 2) << shell_text(arguments);
    EXPECT_EQ(outcome.out, "");
  }
}

TEST_F(Hardware, CeilingsAreMeasuredOnTheCpuAndReachLaterRooflines) {
  const Command product{"bench", "sgemm", "--dims", "64", "--device", "cpu", "--benchmark", "1"};
  EXPECT_THAT(isolated(product).out, HasSubstr("assay ceilings measures them"));

  const Outcome outcome =
      isolated({"ceilings", "--device", "cpu", "--benchmark", "1", "--warmup", "0", "--json"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json record = outcome.json();
  std::vector<std::string> measured;
  for (const Json& ceiling : record.at("ceilings")) {
    EXPECT_NE(ceiling.at("value").is_null(), ceiling.at("unavailable").get<std::string>().empty());
    if (!ceiling.at("value").is_null()) {
      measured.push_back(ceiling.at("name"));
    }
  }
  EXPECT_THAT(measured, testing::ElementsAre("dram-copy", "dram-read", "dram-write", "dram-triad",
                                             "last-level-cache", "fp32", "fp64", "fp64-sqrt"));
  EXPECT_THAT(isolated(product).out, HasSubstr("fp32, measured: "));
}

using GpuHardware = GpuCommandTest;

TEST_F(GpuHardware, EveryCeilingKernelPassesItsCheck) {
  const Outcome outcome = run({"env", "ASSAY_CACHE=cache", layout::command_line_program(),
                               "ceilings", "--benchmark", "1", "--json"});
  expect_all_right(outcome);
  const Json record = outcome.json();
  for (const Json& ceiling : record.at("ceilings")) {
    EXPECT_TRUE(!ceiling.at("value").is_null() ||
                ceiling.at("name").get<std::string>().ends_with("matrix"))
        << ceiling;
  }
}

TEST_F(GpuHardware, TheTopologyHasEveryGpu) {
  const Json record = assay({"device", "--topology", "--json"}).json();
  const std::size_t gpus = record.at("devices").size();
  EXPECT_EQ(record.at("topology").at("links").size(), gpus * (gpus - 1));
  EXPECT_GT(record.at("devices").at(0).at("peaks").at("bandwidth_gbs"), 0);
}

}  // namespace
}  // namespace assay::test
