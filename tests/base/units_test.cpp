#include "base/units.hpp"

#include <gtest/gtest.h>

namespace assay::test {
namespace {

TEST(Units, FiguresKeepFourDigits) {
  EXPECT_EQ(format_duration(2944), "2.944 us");
  EXPECT_EQ(format_duration(999.99), "1.000 us");
  EXPECT_EQ(format_duration(99'999), "100.0 us");
  EXPECT_EQ(format_duration(12e12), "12000 s");
  EXPECT_EQ(format_bytes(1.5 * (1 << 30)), "1.5 GiB");
}

}  // namespace
}  // namespace assay::test
