#include "harness/sample/rounds.hpp"

#include <gtest/gtest.h>
#include <algorithm>
#include <cmath>
#include <random>

namespace assay::test {
namespace {

struct Noise {
  double time_ns;
  double jitter;
  double outlier_rate;
  double drift_per_sample;
  double tick_ns;
};

// Quiet, jittery, often interrupted, heating up, coarsely timed, and all of those at once.
constexpr std::array noises{
    Noise{20'000, 0.002, 0, 0, 32},   Noise{20'000, 0.02, 0, 0, 32},
    Noise{20'000, 0.005, 0.2, 0, 32}, Noise{20'000, 0.005, 0, 2e-3, 32},
    Noise{20'000, 0.005, 0, 0, 256},  Noise{20'000, 0.01, 0.1, 1e-3, 128},
};

/// Verdicts on variants that take `factors` times as long as their baseline.
std::vector<stats::Verdict> simulate(const Noise& noise, const std::vector<double>& factors,
                                     std::uint64_t seed) {
  std::mt19937_64 random(seed);
  std::normal_distribution<double> normal;
  std::uniform_real_distribution<double> uniform;
  std::vector<Series> all_series(factors.size() + 1, {.baseline = 0});
  all_series.front().baseline.reset();
  double heat = 1;
  sample_rounds(all_series,
                {.budget_seconds = INFINITY,
                 .comparisons = factors.size(),
                 .resolution_ns = noise.tick_ns,
                 .seed = seed},
                [&](std::size_t index) {
                  heat = std::min(1.5, heat * (1 + noise.drift_per_sample));
                  double ns = noise.time_ns * (index == 0 ? 1 : factors[index - 1]) * heat;
                  ns *= std::exp(noise.jitter * normal(random));
                  ns *= uniform(random) < noise.outlier_rate ? 1 + 3 * uniform(random) : 1;
                  return std::floor(ns / noise.tick_ns + uniform(random)) * noise.tick_ns;
                });
  std::vector<stats::Verdict> verdicts;
  for (std::size_t index = 1; index < all_series.size(); ++index) {
    verdicts.push_back(stats::verdict_of(all_series[index].speedup.value()));
  }
  return verdicts;
}

bool is_alarm(stats::Verdict verdict) {
  return verdict == stats::Verdict::faster || verdict == stats::Verdict::slower;
}

TEST(Rounds, AKernelIsSeldomCalledDifferentFromItself) {
  std::vector<Noise> all(noises.begin(), noises.end());
  all.push_back({2'900, 0.01, 0.02, 0, 32});
  all.push_back({2'500, 0.01, 0, 0, 1024});
  for (const Noise& noise : all) {
    int alarms = 0;
    for (int seed = 0; seed < 200; ++seed) {
      alarms += is_alarm(simulate(noise, {1}, seed).front()) ? 1 : 0;
    }
    EXPECT_LE(alarms, 4) << "jitter " << noise.jitter << ", tick " << noise.tick_ns;
  }
}

TEST(Rounds, ASlowdownOfTwoPercentIsFound) {
  for (const Noise& noise : noises) {
    int found = 0;
    for (int seed = 0; seed < 200; ++seed) {
      found += simulate(noise, {1.02}, seed).front() == stats::Verdict::slower ? 1 : 0;
    }
    EXPECT_GE(found, 190) << "jitter " << noise.jitter << ", tick " << noise.tick_ns;
  }
}

TEST(Rounds, ManyComparisonsSpoilNeitherRate) {
  std::vector<double> factors(30, 1);
  factors.back() = 1.02;
  int runs_with_alarm = 0;
  int found = 0;
  for (int seed = 0; seed < 100; ++seed) {
    const std::vector<stats::Verdict> verdicts = simulate(noises.back(), factors, seed);
    runs_with_alarm += std::any_of(verdicts.begin(), verdicts.end() - 1, is_alarm) ? 1 : 0;
    found += verdicts.back() == stats::Verdict::slower ? 1 : 0;
  }
  EXPECT_LE(runs_with_alarm, 2);
  EXPECT_GE(found, 95);
}

TEST(Rounds, EveryRoundHasEachVariantOnceInAShuffledOrder) {
  std::vector<Series> all_series(3);
  std::vector<std::size_t> order;
  sample_rounds(all_series, {.fixed_rounds = 300}, [&](std::size_t index) {
    order.push_back(index);
    return 1.0;
  });
  ASSERT_EQ(order.size(), 900);
  int first_goes_first = 0;
  for (auto round = order.begin(); round != order.end(); round += 3) {
    EXPECT_TRUE(std::is_permutation(round, round + 3, std::array<std::size_t, 3>{0, 1, 2}.begin()));
    first_goes_first += *round == 0 ? 1 : 0;
  }
  EXPECT_NEAR(first_goes_first, 100, 30);
}

TEST(Rounds, SteadyTimesStopAtTheFirstLookAndASpentBudgetSooner) {
  for (const auto& [budget, rounds] : {std::pair{1e9, 20}, {-1, 5}}) {
    std::vector<Series> all_series{{}, {.baseline = 0}};
    sample_rounds(all_series, {.budget_seconds = budget}, [](std::size_t) { return 1000.0; });
    EXPECT_EQ(all_series[1].samples_ns.size(), rounds);
    EXPECT_EQ(all_series[1].converged, rounds == 20);
  }
}

}  // namespace
}  // namespace assay::test
