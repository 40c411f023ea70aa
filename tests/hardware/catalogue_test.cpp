#include "support/catalogue.hpp"
#include "base/text.hpp"
#include "hardware/names.hpp"
#include "hardware/peaks.hpp"
#include "hardware/survey.hpp"
#include "support/files.hpp"
#include "support/h100.hpp"
#include "support/property.hpp"

namespace assay::test {
namespace {

using namespace hardware;
using testing::ElementsAre;
using testing::HasSubstr;

DeviceReport model(const std::string& name) {
  return survey_model(catalogue, name).devices.front();
}

double peak_of(const DeviceReport& report, PeakKind kind) {
  return report.peak(kind).value.value();
}

TEST(Peaks, TheMemoryMultiplierDependsOnTheVendorAndTheType) {
  EXPECT_EQ(model("H100").peak(PeakKind::dram).derivation,
            "2 x 2619 MHz x 5120 bits / 8 = 3352.3 GB/s");
  EXPECT_EQ(model("MI300X").peak(PeakKind::dram).derivation,
            "4 x 1300 MHz x 8192 bits / 8 = 5324.8 GB/s");
  EXPECT_NEAR(peak_of(model("7900 XTX"), PeakKind::dram), 960, 1);
  EXPECT_EQ(model("MI355X").peak(PeakKind::dram).basis, Basis::quoted);
}

TEST(Peaks, PackedFp32IsAPeakOfItsOwn) {
  EXPECT_NEAR(peak_of(model("MI300X"), PeakKind::fp32), 81.7, 0.05);
  EXPECT_NEAR(peak_of(model("MI300X"), PeakKind::fp32_packed), 163.4, 0.05);
  EXPECT_NEAR(peak_of(model("MI210"), PeakKind::fp32), 22.6, 0.05);
  EXPECT_NEAR(peak_of(model("MI210"), PeakKind::fp32_packed), 45.3, 0.05);
  EXPECT_FALSE(model("H100").peak(PeakKind::fp32_packed).value);
}

TEST(Peaks, MatrixRatesUseTheClockTheyAreQuotedAt) {
  const DeviceReport real = derive_peaks(catalogue, h100());
  EXPECT_NEAR(peak_of(real, PeakKind::fp16_matrix), 989.4, 0.05);
  EXPECT_NEAR(peak_of(real, PeakKind::fp64_matrix), 66.9, 0.05);
  EXPECT_NEAR(real.peak(PeakKind::fp32).ridge_ops_per_byte.value(), 19.96, 0.01);
  EXPECT_EQ(model("B200").peak(PeakKind::fp16_matrix).basis, Basis::quoted);
}

TEST(Peaks, AnMi250xIsTwoDevices) {
  const DeviceRecord record = survey_model(catalogue, "MI250X");
  ASSERT_EQ(record.devices.size(), 2);
  EXPECT_EQ(record.devices[1].info.multiprocessors, 110);
  EXPECT_NEAR(peak_of(record.devices[1], PeakKind::dram), 1638.4, 0.05);
  EXPECT_THAT(record.devices[1].peak(PeakKind::dram).unverified,
              ElementsAre("api_clock_factor", "api_mem_clock_mhz"));
}

TEST(Peaks, EveryDerivedPeakAgreesWithTheVendorsFigure) {
  for (const Part& part : catalogue) {
    const DeviceReport report = derive_peaks(part);
    EXPECT_NEAR(peak_of(report, PeakKind::dram) * part.dies() / part.number("bw_gbs").value(), 1,
                0.025)
        << part.name;
    for (const Engine& engine : engines()) {
      if (const auto quoted = part.number(engine.column());
          quoted && engine.column() != "fp32_vec") {
        EXPECT_NEAR(report.peak(engine.peak).value.value() * part.dies() / *quoted, 1, 0.02)
            << part.name << name_of(engine.peak);
      }
    }
  }
}

TEST(Peaks, AReportHasOneOfEachKindInOrder) {
  const DeviceReport report = model("H100");
  ASSERT_EQ(report.peaks.size(), enum_names(PeakKind{}).size());
  for (const Peak& peak : report.peaks) {
    EXPECT_EQ(&report.peak(peak.kind), &peak) << name_of(peak.kind);
  }
}

TEST(Peaks, AreNeverGuessed) {
  DeviceInfo device = h100();
  device.name = "NVIDIA H900";
  EXPECT_FALSE(derive_peaks(catalogue, device).peak(PeakKind::fp64).value);
  EXPECT_NEAR(peak_of(derive_peaks(catalogue, device), PeakKind::fp32), 66.9, 0.05);
  device = h100();
  device.clock_mhz.reset();
  device.memory_clock_mhz.reset();
  EXPECT_EQ(derive_peaks(catalogue, device).peak(PeakKind::fp32).derivation,
            "the driver reports no clock");
  EXPECT_EQ(derive_peaks(catalogue, device).peak(PeakKind::dram).derivation,
            "the driver reports no memory clock");

  const DeviceInfo stranger{.kind = DeviceKind::hip,
                            .name = "AMD Instinct MI999",
                            .multiprocessors = 304,
                            .memory_clock_mhz = 1300,
                            .memory_bus_bits = 8192};
  EXPECT_FALSE(derive_peaks(catalogue, stranger).peak(PeakKind::dram).value);
  const DeviceInfo partition{.kind = DeviceKind::hip,
                             .name = "AMD Instinct MI300X",
                             .multiprocessors = 38,
                             .clock_mhz = 2100};
  EXPECT_THAT(derive_peaks(catalogue, partition).peak(PeakKind::dram).derivation,
              HasSubstr("partition"));
  EXPECT_NEAR(peak_of(derive_peaks(catalogue, partition), PeakKind::fp64), 81.7 / 8, 0.01);
}

TEST(Names, AreTakenAsPeopleTypeThem) {
  for (const auto& [typed, name] : {std::pair{"mi300x", "MI300X"},
                                    {"AMD Instinct MI-300X", "MI300X"},
                                    {"MI 300 A", "MI300A"},
                                    {"h100", "H100 SXM"},
                                    {"NVIDIA H100 80GB HBM3", "H100 SXM"},
                                    {"h100-pcie", "H100 PCIe"},
                                    {"H100 SXM5", "H100 SXM"},
                                    {"A100-SXM4-80GB", "A100 SXM 80GB"},
                                    {"a100_40gb", "A100 SXM 40GB"},
                                    {"rtx4090", "RTX 4090"},
                                    {"h100 nvl", "H100 NVL"},
                                    {"A100-PCIE-40GB", "A100 PCIe 40GB"},
                                    {"W7900", "PRO W7900"},
                                    {"9070", "RX 9070"},
                                    {"4090", "RTX 4090"},
                                    {"7900xtx", "RX 7900 XTX"},
                                    {"Radeon 7", "Radeon VII"},
                                    {"Tesla V100-SXM2-16GB", "V100 SXM2"},
                                    {" t4 ", "T4"}}) {
    EXPECT_EQ(model(typed).part, name) << typed;
  }
  EXPECT_THAT(survey_model(catalogue, "A100").notices, ElementsAre(HasSubstr("A100 SXM 80GB")));
  for (const char* other : {"H800 NVL", "RTX 3090 Ti", "MI300", "L40", "GB200", "A10", ""}) {
    EXPECT_THAT([=] { model(other); }, refuses_with("names no device")) << other;
  }
  EXPECT_THAT([] { model("gfx942"); }, refuses_with("choose from MI300A, MI300X, MI325X, or"));
}

TEST(CatalogueFile, ReadsTheSameHoweverItWasSaved) {
  for (const char* text : {"device\tcu\tpin_gbps\nMy GPU\t10\t3.25\n",
                           "Our GPUs\n\nDevice,CU,Pin Gbps\n\n\"My GPU\", 10 ,3.25,\n,,\n",
                           "sep=;\nDEVICE;pin_gbps;notes;cu\nMy GPU;3,25;\"a; b\";10"}) {
    const Catalogue parts = parse_catalogue(text, "file");
    ASSERT_EQ(parts.size(), 1) << text;
    EXPECT_EQ(parts[0].name, "My GPU");
    EXPECT_EQ(parts[0].numbers, (decltype(Part::numbers){{"cu", 10}, {"pin_gbps", 3.25}}));
  }
}

TEST(CatalogueFile, ATargetAloneTellsThatItsFp32FigureIsPacked) {
  const Catalogue parts =
      parse_catalogue("device,target,cu,boost_mhz,opc_fp32_vec\nMine,gfx942,304,2100,256", "file");
  const DeviceReport report = derive_peaks(parts.at(0));
  EXPECT_NEAR(peak_of(report, PeakKind::fp32), 81.7, 0.05);
  EXPECT_NEAR(peak_of(report, PeakKind::fp32_packed), 163.4, 0.05);
}

TEST(Peaks, AClockWithNoSourceMarksSharedMemoryToo) {
  EXPECT_THAT(model("H20").peak(PeakKind::shared_memory).unverified, ElementsAre("boost_mhz"));
  EXPECT_TRUE(model("H100").peak(PeakKind::shared_memory).unverified.empty());
}

TEST(CatalogueFile, AnAmbiguousOneNamesTheCell) {
  const auto reading = [](const char* text) { return [=] { parse_catalogue(text, "file"); }; };
  EXPECT_THAT(reading("device;boost_mhz\nX;1,980"),
              refuses_with("file, row 2, boost_mhz: '1,980'"));
  EXPECT_THAT(reading("device;boost_mhz;pin_gbps\nX;1.980;3,5"), refuses_with("'1.980'"));
  EXPECT_THAT(reading("device;boost_mhz\nX;1.980"), refuses_with("thousands separator"));
  EXPECT_THAT(reading("device,cu\nX,10 CUs"), refuses_with("no unit"));
  EXPECT_THAT(reading("device,pin_gbps\nX,3,5"), refuses_with("more cells than columns"));
  EXPECT_THAT(reading("name,cu\nX,10"), refuses_with("no header row"));
}

TEST(CatalogueFile, AnyRowsGiveFinitePeaksOrAnError) {
  expect_property([] {
    const auto cell = rc::gen::element<std::string>("", "0", "1", "0.3", "2,5", "1e7", "x", "\"",
                                                    "sm_90", "package of 2", "\n");
    const std::string row = join(*rc::gen::container<std::vector<std::string>>(8, cell), "\t");
    try {
      for (const Part& part : parse_catalogue(
               "device\ttarget\tscope\tcu\tboost_mhz\topc_fp32_vec\tbus_bits\tpin_gbps\n" + row,
               "")) {
        for (const Peak& peak : derive_peaks(part).peaks) {
          RC_ASSERT(std::isfinite(peak.value.value_or(0)) &&
                    std::isfinite(peak.ridge_ops_per_byte.value_or(0)));
        }
      }
    } catch (const Error& error) {
      RC_ASSERT(error.verdict() == Verdict::bad_input);
    }
  });
}

TEST(Peaks, EveryArchitectureHasFp32AndOnlyATelltaleClockGivesDram) {
  struct Known {
    const char* target;
    double fp32_per_clock;
    std::optional<double> transfers_per_clock;
  };
  for (const Known& known : std::initializer_list<Known>{
           {"sm_60", 128, 2},   {"sm_61", 256, 2},    {"sm_62", 256},       {"sm_70", 128, 2},
           {"sm_72", 128},      {"sm_75", 128, 2},    {"sm_80", 128, 2},    {"sm_86", 256, 2},
           {"sm_87", 256},      {"sm_89", 256, 2},    {"sm_90", 256, 2},    {"sm_100", 256, 2},
           {"sm_103", 256, 2},  {"sm_110", 256, 2},   {"sm_120", 256, 2},   {"sm_121", 256},
           {"gfx906", 128, 2},  {"gfx908", 128, 2},   {"gfx90a", 128, 2},   {"gfx90c", 128},
           {"gfx942", 128, 4},  {"gfx950", 128, 4},   {"gfx1010", 128, 16}, {"gfx1030", 128, 16},
           {"gfx1036", 128},    {"gfx1101", 128, 16}, {"gfx1103", 128},     {"gfx1150", 128},
           {"gfx1201", 128, 16}}) {
    const bool is_amd = known.target[0] == 'g';
    const DeviceReport report =
        derive_peaks(catalogue, {.kind = is_amd ? DeviceKind::hip : DeviceKind::cuda,
                                 .name = "Acme Z1",
                                 .architecture = known.target,
                                 .multiprocessors = 1000,
                                 .clock_mhz = 1000,
                                 .memory_clock_mhz = 1000,
                                 .memory_bus_bits = 8});
    EXPECT_EQ(report.peak(PeakKind::fp32).value, known.fp32_per_clock) << known.target;
    EXPECT_EQ(report.peak(PeakKind::dram).value, known.transfers_per_clock) << known.target;
  }
}

TEST(Peaks, TheArchitecturesAgreeWithEveryPart) {
  for (const Part& part : catalogue) {
    DeviceInfo unnamed = derive_peaks(part).info;
    unnamed.name = "Acme Z1";
    const DeviceReport generic = derive_peaks(catalogue, unnamed);
    if (part.number("opc_fp32_vec")) {
      for (const PeakKind kind : {PeakKind::fp32, PeakKind::fp32_packed}) {
        EXPECT_EQ(generic.peak(kind).value, derive_peaks(part).peak(kind).value) << part.name;
      }
    }
    if (const auto gbs = generic.peak(PeakKind::dram).value) {
      EXPECT_NEAR(*gbs / peak_of(derive_peaks(part), PeakKind::dram), 1, 0.01) << part.name;
    }
  }
}

TEST(Peaks, DriversNamesFindTheirParts) {
  for (const auto& [name, multiprocessors, gigabytes, part] :
       {std::tuple{"NVIDIA GH200 480GB", 132, 95, "GH200 96GB"},
        {"NVIDIA GH200 144G HBM3e", 132, 143, "GH200 144GB"},
        {"NVIDIA A100 80GB PCIe", 108, 80, "A100 PCIe 80GB"},
        {"NVIDIA A100-SXM4-80GB", 108, 80, "A100 SXM 80GB"},
        {"NVIDIA A100-PCIE-40GB", 108, 40, "A100 PCIe 40GB"},
        {"NVIDIA H100 NVL", 132, 93, "H100 NVL"},
        {"NVIDIA H100 80GB HBM3", 132, 80, "H100 SXM"},
        {"NVIDIA H800", 132, 80, "H800 SXM"},
        {"NVIDIA B300 SXM6 AC", 148, 268, "B300 HGX"},
        {"NVIDIA L40S", 142, 45, "L40S"},
        {"AMD Instinct MI250X/MI250", 104, 64, "MI250"},
        {"AMD Instinct MI250X/MI250", 110, 64, "MI250X"},
        {"AMD Radeon AI PRO R9700", 64, 32, "AI PRO R9700"},
        {"AMD Radeon RX 9070 XT", 64, 16, "RX 9070 XT"}}) {
    const DeviceInfo device{.kind = DeviceKind::cuda,
                            .name = name,
                            .multiprocessors = multiprocessors,
                            .memory_bytes = static_cast<std::uint64_t>(gigabytes) << 30U};
    EXPECT_EQ(derive_peaks(catalogue, device).part, part) << name;
  }
}

TEST(Peaks, TheLinkToTheHostNeedNotBePcie) {
  EXPECT_EQ(model("GH200").peak(PeakKind::host_link).value, 450);
  EXPECT_EQ(model("GB10").peak(PeakKind::host_link).derivation, "it shares the host's memory");
}

}  // namespace
}  // namespace assay::test
