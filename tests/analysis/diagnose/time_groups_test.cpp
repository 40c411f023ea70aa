#include "analysis/diagnose/time_groups.hpp"

#include "support/counters.hpp"

#include <assay/random.hpp>

namespace assay::test {
namespace {

TEST(TimeGroups, RecoverPlantedSizesAndLeaveOneSizeWhole) {
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    Random random(seed);
    const std::size_t sizes = 1 + seed % 4;
    std::vector<std::int64_t> durations_ns;
    for (std::size_t launch = 0; launch < 60; ++launch) {
      const double size_ns = 10'000 * std::pow(1.7, launch % sizes);
      durations_ns.push_back(std::llround(size_ns * random.uniform(0.96, 1.04)));
    }
    durations_ns.push_back(9'000'000);  // One that was disturbed.
    const std::vector<diagnose::TimeGroup> groups = diagnose::group_by_time(durations_ns);
    ASSERT_EQ(groups.size(), sizes) << seed;
    EXPECT_EQ(groups.front().count, 60 / sizes);
    EXPECT_EQ(groups.front().repeat, std::max<std::size_t>(sizes, 2));
    EXPECT_EQ(diagnose::nearest_group(groups, 9000), sizes - 1);
  }
}

TEST(TimeGroups, TheCountersOfUnlikeLaunchesAreNotMixed) {
  std::string text = "ID,Kernel Name,Block Size,Grid Size,gpu__time_duration.sum," +
                     of_peak("gpu__dram_throughput") + "\n";
  for (int launch = 0; launch < 9; ++launch) {
    const bool is_large = launch % 3 == 2;
    text += fmt::format("{},k,\"(256, 1, 1)\",\"(132, 1, 1)\",{},{}\n", launch,
                        is_large ? 90'000 : 30'000, is_large ? 70 : 5);
  }
  const KernelReport kernel = explained_text(text).kernels.at(0);
  EXPECT_EQ(kernel.diagnosis.launches, 3);
  EXPECT_EQ(kernel.diagnosis.counter.value().value, 70);
  ASSERT_EQ(kernel.groups.size(), 2);
  EXPECT_EQ(kernel.groups.back().count, 6);
}

}  // namespace
}  // namespace assay::test
