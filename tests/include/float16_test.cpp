
#include <gtest/gtest.h>
#include <assay/float16.hpp>
#include <cmath>

namespace assay::test {
namespace {

template <class T>
float value_of(unsigned bits) {
  return static_cast<float>(detail::bit_cast<T>(static_cast<std::uint16_t>(bits)));
}

/// Every finite value converts back to itself, and each midpoint rounds to the even neighbour.
template <class T>
void expect_correct_rounding(unsigned infinity_bits) {
  for (unsigned bits = 0; bits + 1 < infinity_bits; ++bits) {
    const float value = value_of<T>(bits);
    const float midpoint = value + (value_of<T>(bits + 1) - value) / 2;
    ASSERT_EQ(T(value).bits, bits);
    ASSERT_EQ(T(-value).bits, bits | 0x8000U);
    ASSERT_EQ(T(midpoint).bits, bits + bits % 2);
    ASSERT_EQ(T(std::nextafter(midpoint, 0.0F)).bits, bits);
    ASSERT_EQ(T(std::nextafter(midpoint, INFINITY)).bits, bits + 1);
  }
  EXPECT_EQ(T(INFINITY).bits, infinity_bits);
  EXPECT_TRUE(std::isnan(static_cast<float>(T(NAN))));
  EXPECT_TRUE(std::isnan(value_of<T>(0xFFFF)));
}

TEST(Float16, HalfRoundsToNearestEven) {
  expect_correct_rounding<Half>(0x7C00);
  EXPECT_EQ(value_of<Half>(0x7BFF), 65504);
  EXPECT_EQ(value_of<Half>(1), 0x1p-24F);
  EXPECT_EQ(Half(65520).bits, 0x7C00);
}

TEST(Float16, BFloat16RoundsToNearestEven) {
  expect_correct_rounding<BFloat16>(0x7F80);
  EXPECT_EQ(value_of<BFloat16>(0x3F80), 1);
}

}  // namespace
}  // namespace assay::test
