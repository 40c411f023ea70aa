#include "stats/summary.hpp"
#include "support/property.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace assay::test {
namespace {

using namespace stats;

std::vector<double> one_to(std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 1);
  return values;
}

TEST(Summary, QuantilesInterpolate) {
  EXPECT_EQ(median(std::vector<double>{9, 1, 5}), 5);
  EXPECT_EQ(median(std::vector<double>{4, 1, 3, 2}), 2.5);
  EXPECT_DOUBLE_EQ(relative_spread(one_to(5)), (4.0 - 2.0) / 3.0);
}

TEST(Summary, MedianIntervalsUseTheSignTestsRanks) {
  struct Ranks {
    std::size_t count;
    double alpha;
    double low;
  };
  for (const auto [count, alpha, low] :
       {Ranks{8, 0.01, 1}, {20, 0.05, 6}, {20, 0.01, 4}, {100, 0.05, 40}, {5000, 0.05, 2431}}) {
    const Interval interval = median_interval(one_to(count), alpha).value();
    EXPECT_EQ(interval.low, low) << count;
    EXPECT_EQ(interval.high, static_cast<double>(count) + 1 - low) << count;
  }
  EXPECT_FALSE(median_interval(one_to(7), 0.01));
}

TEST(Summary, MeanIntervalIsStudents) {
  EXPECT_NEAR(mean_interval(one_to(5), 0.01).value().high, 3 + 4.6041 * std::sqrt(0.5), 1e-4);
  EXPECT_FALSE(mean_interval(one_to(1), 0.01));
}

TEST(Summary, MedianIntervalCoversASkewedPopulation) {
  std::mt19937_64 random(1);
  std::lognormal_distribution<double> skewed(0, 2);
  int misses = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    std::vector<double> values(25);
    std::ranges::generate(values, [&] { return skewed(random); });
    const Interval interval = median_interval(values, 0.05).value();
    misses += interval.low > 1 || interval.high < 1 ? 1 : 0;
  }
  EXPECT_NEAR(misses / 4000.0, 0.0433, 0.01);  // The exact miss rate of ranks 8 and 18.
}

TEST(Summary, IntervalsNestAroundTheMedianInAnyOrder) {
  expect_property([](const std::vector<int>& numbers) {
    std::vector<double> values(numbers.begin(), numbers.end());
    values.resize(values.size() + 12, 3);
    const Interval wide = median_interval(values, 0.001).value();
    std::ranges::reverse(values);
    const Interval narrow = median_interval(values, 0.1).value();
    RC_ASSERT(std::ranges::is_sorted(
        std::array{wide.low, narrow.low, median(values), narrow.high, wide.high}));
  });
}

}  // namespace
}  // namespace assay::test
