#include "hardware/roofline.hpp"
#include "hardware/peaks.hpp"
#include "support/h100.hpp"

#include <gmock/gmock.h>

namespace assay::test {
namespace {

using namespace hardware;
using testing::HasSubstr;

TEST(Peaks, ShowTheirArithmetic) {
  EXPECT_THAT(memory_peak(h100()).derivation,
              HasSubstr("2 x 2619 MHz x 5120 bits / 8 = 3352.3 GB/s"));
  EXPECT_NEAR(compute_peak(h100(), Precision::fp32).per_second.value(), 66.9e12, 0.05e12);
  EXPECT_NEAR(compute_peak(h100(), Precision::fp64).per_second.value(), 33.5e12, 0.05e12);
  EXPECT_NEAR(compute_ceiling(h100(), Precision::fp64).value(), 66.9e12, 0.05e12);
}

TEST(Peaks, AreNeverGuessed) {
  DeviceInfo device = h100();
  device.memory_clock_mhz.reset();
  device.architecture = "sm_999";
  EXPECT_FALSE(memory_peak(device).per_second);
  const Rate rate = rate_of({.flops = 1e12, .bytes = 1e9, .working_set_bytes = 1e9}, 1e6,
                            Precision::fp32, device);
  EXPECT_FALSE(rate.percent_of_peak);
  EXPECT_EQ(rate.peak, "no FP32 rate is known for sm_999");
}

TEST(Roofline, TheBindingPeakGivesThePercentage) {
  const Rate copy =
      rate_of({.flops = 1e9, .bytes = 3e9, .working_set_bytes = 3e9}, 1e6, Precision::fp32, h100());
  EXPECT_FALSE(copy.compute_bound);
  EXPECT_NEAR(copy.percent_of_peak.value(), 89.5, 0.05);
  const Rate product = rate_of({.flops = 50e9, .bytes = 1e6, .working_set_bytes = 1e6}, 1e6,
                               Precision::fp32, h100());
  EXPECT_TRUE(product.compute_bound);
  EXPECT_NEAR(product.percent_of_peak.value(), 74.7, 0.05);
}

TEST(Roofline, AWorkingSetThatFitsTheCacheIsNotDramBandwidth) {
  const Work small{.bytes = 8e6, .working_set_bytes = 8e6};
  const Rate rate = rate_of(small, 1e3, Precision::fp32, h100());
  EXPECT_FALSE(rate.percent_of_peak);
  EXPECT_THAT(rate.peak, HasSubstr("not DRAM bandwidth"));
  EXPECT_FALSE(ceiling_violation(small, 1e3, Precision::fp32, h100()));
}

TEST(Roofline, OnlyAnImpossibleBandwidthIsAViolation) {
  const Work large{.bytes = 4e9, .working_set_bytes = 4e9};
  EXPECT_FALSE(ceiling_violation(large, 1.2e6, Precision::fp32, h100()));
  EXPECT_THAT(ceiling_violation(large, 1e6, Precision::fp32, h100()).value(),
              HasSubstr("4000 GB/s is above"));
}

}  // namespace
}  // namespace assay::test
