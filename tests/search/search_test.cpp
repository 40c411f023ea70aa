#include "base/error.hpp"
#include "search/cover.hpp"
#include "search/race.hpp"
#include "stats/summary.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace assay::search {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Space space_of(const std::vector<int>& extents) {
  std::vector<Parameter> parameters;
  for (const int extent : extents) {
    Parameter& parameter =
        parameters.emplace_back(Parameter{fmt::format("p{}", parameters.size())});
    for (int value = 1; value <= extent; ++value) {
      parameter.values.emplace_back(value);
    }
  }
  return Space(parameters);
}

/// Times with noise, a drift of 10% and one slow outlier in twenty.
class Simulation final : public Evaluator {
 public:
  Simulation(std::function<double(Point)> its_true_ns, double noise, std::uint64_t seed)
      : true_ns(std::move(its_true_ns)), noise_(noise), random_(seed) {}

  std::vector<Point> allowed(std::span<const Point> points) override {
    std::vector<Point> kept;
    std::ranges::copy_if(points, std::back_inserter(kept), allows);
    return kept;
  }
  [[nodiscard]] std::size_t batch_size() const override { return 4; }

  std::vector<Samples> measure(std::span<const Point> points, std::size_t rounds) override {
    std::vector<Samples> all(points.size());
    for (std::size_t round = 0; round < rounds; ++round) {
      for (std::size_t index = 0; index < points.size(); ++index) {
        const double drift = 1 + 0.1 * std::sin(static_cast<double>(++samples) / 300);
        const double outlier = random_() % 20 == 0 ? 1.5 : 1;
        all[index].ns.push_back(true_ns(points[index]) * drift * outlier *
                                std::exp(noise_ * normal_(random_)));
      }
    }
    return all;
  }

  std::vector<Samples> confirm(std::span<const Point> points) override {
    std::vector<Samples> all = measure(points, 40);
    for (std::size_t index = 0; index < points.size(); ++index) {
      if (is_subtly_wrong(points[index])) {
        all[index] = {Failure{}};
      }
    }
    return all;
  }

  std::function<double(Point)> true_ns;
  std::function<bool(Point)> allows = [](Point) { return true; };
  std::function<bool(Point)> is_subtly_wrong = [](Point) { return false; };
  std::size_t samples = 0;

 private:
  double noise_;
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
};

struct Searched {
  std::vector<Point> evaluated;
  std::optional<Decision> decision;
};

Searched search(const Space& space, Simulation& simulation, const ExplorationRules& rules) {
  Searched searched;
  Exploration exploration(space, simulation, std::nullopt, rules);
  exploration.run({}, [&](std::span<const Finding> findings) {
    std::ranges::transform(findings, std::back_inserter(searched.evaluated), &Finding::point);
  });
  searched.decision = decide(exploration, simulation, [](Point, const Failure&) {});
  return searched;
}

TEST(Search, TheTrueBestIsTheWinnerOrATieAndClearLosersAreNeither) {
  constexpr int trials = 200;
  const Space space = space_of({6, 8});
  for (const double noise : {0.005, 0.02, 0.08}) {
    int named = 0;
    std::size_t samples = 0;
    for (int seed = 0; seed < trials; ++seed) {
      // Many lie within a few percent of the best, as real configurations do.
      std::mt19937_64 random(seed);
      std::vector<double> times(space.size());
      std::ranges::generate(times, [&] {
        return 1000 * (1 + std::pow(std::uniform_real_distribution()(random), 2));
      });
      Simulation simulation([&](Point point) { return times[point]; }, noise, seed);
      Decision decision = search(space, simulation, {.evaluations = 100}).decision.value();
      decision.ties.push_back(decision.winner);
      const Point best = std::ranges::min_element(times) - times.begin();
      named += std::ranges::count(decision.ties, best, &Standing::point) > 0 ? 1 : 0;
      for (const Standing& tie : decision.ties) {
        EXPECT_LT(times[tie.point] / times[best], 1.04 + 2 * noise) << seed;
      }
      samples += simulation.samples;
    }
    RecordProperty(fmt::format("named_at_{}", noise), named);
    EXPECT_GE(named, 0.95 * trials) << noise;
    EXPECT_LT(samples / trials, 48 * 45) << "losers should leave early";
  }
}

TEST(Search, ABillionPointsAreSearchedWithinTheirConstraint) {
  const Space space = space_of(std::vector(9, 10));
  const auto bowl_ns = [&](Point point) {
    double ns = 1000;
    for (std::size_t axis = 0; axis < 4; ++axis) {
      ns *= 1 + std::pow(std::log((1.0 + static_cast<double>(space.index(point, axis))) / 4), 2);
    }
    return ns;
  };
  std::vector<double> winners_ns;
  for (std::uint64_t seed = 1; seed <= 9; ++seed) {
    Simulation simulation(bowl_ns, 0.005, seed);
    simulation.allows = [](Point point) { return point % 3 == 0; };
    const Searched searched = search(space, simulation, {.evaluations = 100, .seed = seed});
    EXPECT_EQ(std::set(searched.evaluated.begin(), searched.evaluated.end()).size(), 100);
    EXPECT_TRUE(std::ranges::all_of(searched.evaluated, simulation.allows));
    winners_ns.push_back(bowl_ns(searched.decision.value().winner.point));
  }
  // Only one point in a thousand is that fast.
  EXPECT_LT(stats::median(winners_ns), 1110) << testing::PrintToString(winners_ns);
  RecordProperty("winners_ns", testing::PrintToString(winners_ns));
}

TEST(Search, AWinnerThatFailsTheFullCheckGivesWayToTheNext) {
  const Space space = space_of({10});
  Simulation simulation([](Point point) { return 1000 * std::pow(1.5, point); }, 0.005, 1);
  simulation.is_subtly_wrong = [](Point point) { return point < 3; };
  EXPECT_EQ(search(space, simulation, {.evaluations = 10}).decision.value().winner.point, 3);
  simulation.is_subtly_wrong = [](Point) { return true; };
  EXPECT_FALSE(search(space, simulation, {.evaluations = 10}).decision);
}

TEST(Search, PartsShareOutTheSpace) {
  const Space space = space_of({6, 4});
  std::multiset<Point> all;
  for (std::size_t part = 1; part <= 4; ++part) {
    Simulation simulation([](Point) { return 1000; }, 0.01, 1);
    const std::vector<Point> own =
        search(space, simulation, {.evaluations = 100, .part = {part, 4}}).evaluated;
    all.insert(own.begin(), own.end());
  }
  EXPECT_EQ(all.size(), space.size());
  EXPECT_EQ(std::set(all.begin(), all.end()).size(), space.size());
}

TEST(Search, EmptyAndEndlessSpacesAreRefused) {
  const auto says = [](const char* text) { return testing::ThrowsMessage<Error>(HasSubstr(text)); };
  EXPECT_THAT([] { space_of({3, 0}); }, says("'p1' has no values"));
  EXPECT_THAT([] { space_of(std::vector(16, 10)); }, says("limit of 1e+15 points"));
  for (const Space& space : {space_of({5}), space_of({1000, 1000})}) {
    Simulation simulation([](Point) { return 1000; }, 0, 1);
    simulation.allows = [](Point) { return false; };
    EXPECT_THAT([&] { search(space, simulation, {.evaluations = 5}); },
                says("its constraint allow"));
  }
}

TEST(Search, APointAndItsConfigurationAreOneToOne) {
  const Space space = space_of({3, 1, 7, 2});
  for (Point point = 0; point < space.size(); ++point) {
    EXPECT_EQ(space.point_of(space.configuration(point)), point);
  }
  EXPECT_EQ(configuration_text(space.configuration(15)), "p0=2,p1=1,p2=1,p3=2");
}

TEST(Search, TheCoverIsTheFewestWhereGreedWouldTakeMore) {
  constexpr double no = HUGE_VAL;
  const std::vector<std::vector<double>> losses{{0, 0, no, 0, 0, no},
                                                {0.01, 0.01, 0, no, no, no},
                                                {no, no, no, 0.01, 0.04, 0},
                                                {no, no, no, 0.01, 0.02, 0.01}};
  EXPECT_THAT(fewest_that_cover(losses, 0.05), ElementsAre(1, 3));
  EXPECT_THAT(fewest_that_cover(losses, 0), ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace assay::search
