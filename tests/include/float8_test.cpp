#include "support/property.hpp"

#include <assay/float8.hpp>

#include <cmath>
#include <set>

namespace assay::test {
namespace {

template <class Float8>
float value_of_code(unsigned code) {
  Float8 value;
  value.bits = static_cast<std::uint8_t>(code);
  return static_cast<float>(value);
}

template <class Float8>
void expect_format(float largest, float smallest, int nan_codes) {
  std::set<float> finite;
  int nans = 0;
  for (unsigned code = 0; code < 256; ++code) {
    const float value = value_of_code<Float8>(code);
    nans += std::isnan(value) ? 1 : 0;
    if (std::isfinite(value)) {
      finite.insert(value);
      EXPECT_EQ(Float8(value).bits, code);
    }
  }
  EXPECT_EQ(nans, nan_codes);
  EXPECT_EQ(*finite.rbegin(), largest);
  EXPECT_EQ(*finite.upper_bound(0), smallest);
  EXPECT_TRUE(std::isnan(static_cast<float>(Float8(NAN))));

  expect_property([&] {
    const float value =
        std::ldexp(static_cast<float>(*rc::gen::resize(100, rc::gen::inRange(-63, 64))),
                   *rc::gen::resize(100, rc::gen::inRange(-26, 14)));
    const Float8 rounded(value);
    const float error = std::abs(static_cast<float>(rounded) - value);
    for (const float other : finite) {
      RC_ASSERT(error <= std::abs(other - value));
      if (other != static_cast<float>(rounded) && error == std::abs(other - value)) {
        RC_ASSERT(rounded.bits % 2 == 0);
      }
    }
  });
}

TEST(Float8, EachFormatHasItsPublishedRangeAndRoundsToNearestEven) {
  expect_format<Float8E4M3>(448, 0x1p-9, 2);
  expect_format<Float8E5M2>(57344, 0x1p-16, 6);
  expect_format<Float8E4M3Fnuz>(240, 0x1p-10, 1);
  expect_format<Float8E5M2Fnuz>(57344, 0x1p-17, 1);
  EXPECT_EQ(static_cast<float>(Float8E5M2(-INFINITY)), -INFINITY);
  EXPECT_EQ(static_cast<float>(Float8E4M3(INFINITY)), 448);
}

TEST(Float8, PackedValuesKeepTheEvenIndexInTheLowBits) {
  PackedInt4 integers;
  integers.set(0, -8);
  integers.set(1, 7);
  EXPECT_EQ(integers.bits, 0x78);
  EXPECT_EQ(integers.get(2), -8);

  PackedFloat4 floats;
  floats.set(0, 2.5F);
  floats.set(1, -100);
  EXPECT_EQ(floats.bits, 0xF4);
  EXPECT_EQ(floats.get(0), 2);
  EXPECT_EQ(floats.get(1), -6);
}

}  // namespace
}  // namespace assay::test
