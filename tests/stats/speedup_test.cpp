#include "stats/speedup.hpp"
#include "stats/stopping.hpp"
#include "support/property.hpp"

#include <cmath>

namespace assay::test {
namespace {

using namespace stats;

TEST(Speedup, VerdictsFollowTheContract) {
  EXPECT_EQ(verdict_of({1.02, 1.001, 1.04}), Verdict::faster);
  EXPECT_EQ(verdict_of({0.98, 0.96, 0.999}), Verdict::slower);
  EXPECT_EQ(verdict_of({1.004, 1.002, 1.006}), Verdict::same);
  EXPECT_EQ(verdict_of({1.006, 0.999, 1.009}), Verdict::same);
  EXPECT_EQ(verdict_of({1.004, 1.002, 1.02}), Verdict::unresolved);
  EXPECT_EQ(verdict_of({1.5, 0.99, 2}), Verdict::unresolved);
  EXPECT_EQ(verdict_of({.value = 2}), Verdict::unresolved);
}

TEST(Speedup, PairingCancelsDriftAndTheTickWidensTheInterval) {
  std::vector<double> baseline;
  std::vector<double> variant;
  for (int round = 0; round < 21; ++round) {
    variant.push_back(1000 + 100 * round);
    baseline.push_back(2 * variant.back());
  }
  const Speedup speedup = paired_speedup(baseline, variant, 0.01, 40);
  EXPECT_DOUBLE_EQ(speedup.value, 2);
  EXPECT_DOUBLE_EQ(speedup.high.value(), 2 * std::exp(20.0 / 2000));
  EXPECT_EQ(speedup.method, IntervalMethod::order_statistics);
}

TEST(Speedup, FewRoundsSaySo) {
  const std::vector<double> baseline{20, 210};
  const std::vector<double> variant{10, 10};
  const Speedup two = paired_speedup(baseline, variant, 1e-9, 0);
  EXPECT_EQ(two.method, IntervalMethod::student_t);
  EXPECT_TRUE(std::isfinite(two.high.value()));
  EXPECT_EQ(paired_speedup({baseline.data(), 1}, {variant.data(), 1}, 0.01, 0).method,
            IntervalMethod::none);
}

TEST(Speedup, SwappingTheSidesInvertsIt) {
  expect_property([] {
    const auto rounds = *rc::gen::inRange<std::size_t>(4, 60);
    const auto times = rc::gen::container<std::vector<double>>(
        rounds, rc::gen::cast<double>(rc::gen::inRange(100, 10'000)));
    const auto one = *times;
    const auto other = *times;
    const Speedup forward = paired_speedup(one, other, 0.01, 32);
    const Speedup backward = paired_speedup(other, one, 0.01, 32);
    RC_ASSERT(std::abs(forward.value * backward.value - 1) < 1e-9);
    RC_ASSERT(std::abs(forward.low.value() * backward.high.value() - 1) < 1e-9);
    RC_ASSERT(forward.low.value() <= forward.value);
  });
}

TEST(Stopping, AllLooksTogetherSpendLessThanAlpha) {
  double spent = 0;
  for (std::size_t rounds = 1; rounds <= last_look; ++rounds) {
    spent += is_look(rounds) ? look_share(rounds) : 0;
  }
  EXPECT_GT(spent, 0.99);
  EXPECT_LT(spent, 1);
  EXPECT_EQ(look_share(21), look_share(40));
}

}  // namespace
}  // namespace assay::test
