#include "device/cpu/cpu_device.hpp"
#include "support/property.hpp"

#include <cmath>
#include <set>

namespace assay::test {
namespace {

TEST(CpuDeviceTest, ADigestSeesEveryByteOfItsRegionAndNoOther) {
  CpuDevice device;
  expect_property([&] {
    std::vector<unsigned char> bytes(64, 7);
    const auto within = [](std::size_t low, std::size_t high) {
      return *rc::gen::resize(100, rc::gen::inRange(low, high));
    };
    const std::size_t begin = within(0, 32);
    const std::size_t end = within(begin, 64);
    const std::size_t changed = within(0, 64);
    const std::array region{Region{&bytes[begin], end - begin}};
    const auto before = device.digest(region);
    bytes[changed] ^= 1U << within(0, 8);
    RC_ASSERT((device.digest(region) != before) == (changed >= begin && changed < end));
  });
}

TEST(CpuDeviceTest, InputsAreSignedDistinctAndFullOfMantissa) {
  std::vector<float> values(1000);
  CpuDevice().generate({values.data(), ElementType::f32, values.size()},
                       {.low = -1, .seed = 5, .size = values.size()});
  EXPECT_EQ(std::set(values.begin(), values.end()).size(), values.size());
  EXPECT_NEAR(std::ranges::count_if(values, [](float value) { return value < 0; }), 500, 60);
  EXPECT_NEAR(std::ranges::count_if(
                  values, [](float value) { return detail::bit_cast<unsigned>(value) % 2 == 1; }),
              500, 60);
}

TEST(CpuDeviceTest, NothingThatIsNotFinitePassesUnlessTheReferenceAgrees) {
  const auto poison = detail::bit_cast<float>(0xFFFFFFFFU);
  std::vector<float> values{NAN, INFINITY, 1, poison, NAN, INFINITY};
  const std::vector<double> expected{1,       -HUGE_VAL, std::nan(""), std::nan(""), std::nan(""),
                                     HUGE_VAL};
  const Comparison comparison = CpuDevice().compare(
      {values.data(), ElementType::f32, values.size()}, expected.data(), {.absolute = 1e30});
  EXPECT_EQ(comparison.wrong, 4);
  EXPECT_EQ(comparison.unwritten, 1);
  EXPECT_EQ(comparison.worst_index, 0);
}

TEST(CpuDeviceTest, LargeIntegersAreComparedExactly) {
  std::int64_t value = INT64_MAX;
  const std::int64_t expected = INT64_MAX - 1;
  EXPECT_EQ(CpuDevice().compare({&value, ElementType::i64, 1}, &expected, {}).wrong, 1);
}

}  // namespace
}  // namespace assay::test
