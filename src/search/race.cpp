#include "search/race.hpp"

#include "base/collect.hpp"
#include "stats/stopping.hpp"
#include "stats/summary.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace assay::search {
namespace {

constexpr std::array<std::size_t, 3> rounds_of_each_heat{6, 12, 24};
constexpr std::size_t few_enough_finalists = 3;
constexpr std::size_t most_finalists = 16;

// A loser is this many standard errors behind the leader, and at least this far.
constexpr double clear_errors = 3.5;
constexpr double least_clear_gap = 0.005;

// For normal values: the deviation over the interquartile range, and a median's standard error over
// a mean's.
constexpr double deviation_per_quartile_range = 0.74;
constexpr double error_of_a_median = 1.25;

struct Runner {
  Point point = 0;
  std::vector<double> ns;  ///< All runners have been in the same rounds.
};

/// Adds each runner's new samples, and takes out those that have failed.
void enter(std::vector<Runner>& runners, const std::vector<Samples>& all,
           const OnFailure& on_failure) {
  std::vector<Runner> sound;
  for (std::size_t index = 0; index < runners.size(); ++index) {
    if (const std::optional<Failure>& failure = all[index].failure) {
      on_failure(runners[index].point, *failure);
    } else {
      std::ranges::copy(all[index].ns, std::back_inserter(runners[index].ns));
      sound.push_back(std::move(runners[index]));
    }
  }
  runners = std::move(sound);
}

std::vector<double> log_ratios(const Runner& runner, const std::vector<double>& others_ns) {
  std::vector<double> ratios;
  ratios.reserve(runner.ns.size());
  for (std::size_t round = 0; round < runner.ns.size(); ++round) {
    ratios.push_back(std::log(runner.ns[round] / others_ns[round]));
  }
  return ratios;
}

/// Each is held against the typical time of its round, so that drift cancels.
void sort_by_pace(std::vector<Runner>& runners) {
  std::vector<double> typical_ns;
  typical_ns.reserve(runners.front().ns.size());
  for (std::size_t round = 0; round < runners.front().ns.size(); ++round) {
    typical_ns.push_back(stats::median(
        collect<double>(runners, [&](const Runner& runner) { return runner.ns[round]; })));
  }
  std::ranges::stable_sort(runners, {}, [&](const Runner& runner) {
    return stats::median(log_ratios(runner, typical_ns));
  });
}

void drop_clear_losers(std::vector<Runner>& runners, double resolution_ns) {
  sort_by_pace(runners);
  const Runner leader = runners.front();
  const auto deviation_of = [&](const Runner& runner) {
    const std::vector<double> ratios = log_ratios(runner, leader.ns);
    return deviation_per_quartile_range *
           (stats::quantile(ratios, 0.75) - stats::quantile(ratios, 0.25));
  };
  // A few samples may agree by chance, so none is taken to be steadier than the field.
  const double usual_deviation =
      stats::median(collect<double>(std::span(runners).subspan(1), deviation_of));
  const double least_gap = least_clear_gap + resolution_ns / stats::median(leader.ns);
  std::erase_if(runners, [&](const Runner& runner) {
    const double error = error_of_a_median * std::max(usual_deviation, deviation_of(runner)) /
                         std::sqrt(static_cast<double>(runner.ns.size()));
    return stats::median(log_ratios(runner, leader.ns)) > least_gap + clear_errors * error;
  });
}

std::vector<Point> race(const std::vector<Point>& contenders, Evaluator& evaluator,
                        const OnFailure& on_failure) {
  auto runners = collect<Runner>(contenders, [](Point point) { return Runner{point}; });
  for (const std::size_t rounds : rounds_of_each_heat) {
    // The first heat is always run, since the leader of three samples is a poor choice.
    const bool has_run = !runners.empty() && !runners.front().ns.empty();
    if (runners.size() > (has_run ? few_enough_finalists : 1)) {
      enter(runners, evaluator.measure(collect<Point>(runners, &Runner::point), rounds),
            on_failure);
    }
    if (runners.size() > 1) {
      drop_clear_losers(runners, evaluator.resolution_ns());
    }
  }
  runners.resize(std::min(runners.size(), most_finalists));
  return collect<Point>(runners, &Runner::point);
}

/// The first of `runners` is the winner.
Decision decision_among(const std::vector<Runner>& runners, double resolution_ns) {
  const Runner& winner = runners.front();
  Decision decision{{winner.point, stats::median(winner.ns)}};
  for (const Runner& other : std::span(runners).subspan(1)) {
    const stats::Speedup speedup =
        stats::paired_speedup(winner.ns, other.ns, stats::run_alpha, resolution_ns);
    if (stats::verdict_of(speedup) != stats::Verdict::slower) {
      decision.ties.push_back({other.point, stats::median(other.ns), speedup});
    }
  }
  return decision;
}

bool is_overtaken(const Decision& decision) {
  return std::ranges::any_of(decision.ties, [](const Standing& tie) {
    return stats::verdict_of(tie.speedup.value()) == stats::Verdict::faster;
  });
}

/// The winner is named before the samples are taken, so its time owes nothing to luck. If it fails
/// or is overtaken, another is named and all are measured afresh.
std::optional<Decision> confirm(std::vector<Point> finalists, Evaluator& evaluator,
                                const OnFailure& on_failure) {
  constexpr int most_overtakings = 2;
  for (int overtakings = 0; !finalists.empty();) {
    auto runners = collect<Runner>(finalists, [](Point point) { return Runner{point}; });
    enter(runners, evaluator.confirm(finalists), on_failure);
    if (!runners.empty() && runners.front().point == finalists.front()) {
      Decision decision = decision_among(runners, evaluator.resolution_ns());
      if (!is_overtaken(decision) || ++overtakings > most_overtakings) {
        return decision;
      }
      sort_by_pace(runners);
    }
    finalists = collect<Point>(runners, &Runner::point);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Decision> decide(Exploration& exploration, Evaluator& evaluator,
                               const OnFailure& on_failure) {
  const OnFailure strike = [&](Point point, const Failure& failure) {
    exploration.strike(point);
    on_failure(point, failure);
  };
  // It ends, since a turn that decides nothing has struck at least one contender.
  for (auto contenders = exploration.contenders(); !contenders.empty();
       contenders = exploration.contenders()) {
    if (auto decision = confirm(race(contenders, evaluator, strike), evaluator, strike)) {
      return decision;
    }
  }
  return std::nullopt;
}

}  // namespace assay::search
