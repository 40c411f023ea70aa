#include "tools/tune/tuner.hpp"

#include "base/collect.hpp"
#include "record/job_limits.hpp"
#include "record/json.hpp"
#include "search/cover.hpp"
#include "search/race.hpp"
#include "stats/stopping.hpp"
#include "tools/tune/device_evaluator.hpp"
#include "tools/tune/memory.hpp"

#include <cmath>

namespace assay::tune {
namespace {

constexpr std::size_t usual_evaluations = 100;
constexpr std::size_t starts_from_each_shape = 2;
constexpr std::size_t most_starts = 8;
constexpr std::size_t ties_tried_elsewhere = 3;
constexpr std::size_t rounds_for_a_loss = 15;

/// A variant at one shape.
struct Site {
  const Case* planned;
  const Tunable* tunable;
};

/// A timeout or a crash may have been the machine's doing, or a limit may have been raised since.
bool is_worth_recalling(const Evaluation& evaluation) {
  return !evaluation.failure || (evaluation.failure->cause != Cause::timeout &&
                                 evaluation.failure->cause != Cause::crash &&
                                 evaluation.failure->cause != Cause::no_reference);
}

class VariantTuner {
 public:
  VariantTuner(const TuneJob& job, Session& session, std::vector<Site> sites, BenchRecord& record,
               const std::function<void()>& on_update)
      : job_(job),
        sites_(std::move(sites)),
        row_(sites_.front().tunable->row),
        record_(record),
        on_update_(on_update),
        space_(sites_.front().tunable->parameters),
        memory_(session, *sites_.front().tunable) {
    for (const Site& site : sites_) {
      if (json_of(site.tunable->parameters) != json_of(space_.parameters())) {
        throw bad_input(
            "its parameters differ from shape to shape; declare the same values, and choose among "
            "them with where");
      }
      evaluators_.emplace_back(session, *site.planned, *site.tunable, space_);
    }
    record.spaces.push_back(
        {row_.problem, row_.variant, space_.parameters(), static_cast<double>(space_.size())});
  }

  void run(const std::vector<Evaluation>& made) {
    std::ranges::copy_if(made, std::back_inserter(made_),
                         [&](const Evaluation& one) { return is_own(one); });
    if (!job_.fresh) {
      std::ranges::copy_if(memory_.recall(), std::back_inserter(recalled_), is_worth_recalling);
    }
    // All at once, so that an interrupt loses none of those of a later shape.
    std::ranges::copy(made_, std::back_inserter(record_.evaluated));
    for (std::size_t index = 0; index < sites_.size(); ++index) {
      tune_at(index);
    }
    if (decisions_.size() > 1) {
      find_cover();
    }
  }

 private:
  [[nodiscard]] bool is_own(const Evaluation& evaluation) const {
    return are_of_same_variant(evaluation, row_);
  }

  /// The best configurations at other shapes, of this run and of earlier ones.
  [[nodiscard]] std::vector<Point> starts() const {
    std::vector<Point> points;
    for (const auto& [index, decision] : decisions_) {
      points.insert(points.begin(), decision.winner.point);
    }
    std::vector<Evaluation> timed = recalled_;
    std::erase_if(timed, [](const Evaluation& one) { return !one.median_ns; });
    std::ranges::sort(timed, {}, &Evaluation::median_ns);
    std::map<Shape, std::size_t> taken;
    for (const Evaluation& one : timed) {
      if (const auto point = space_.point_of(one.config);
          point && ++taken[one.dims] <= starts_from_each_shape) {
        points.push_back(*point);
      }
    }
    points.resize(std::min(points.size(), most_starts));
    return points;
  }

  /// Returns the place of each in the record.
  std::map<Point, std::size_t> recall_into(search::Exploration& exploration,
                                           DeviceEvaluator& evaluator, const Shape& dims) {
    std::map<Point, std::size_t> places;
    for (std::size_t place = 0; place < record_.evaluated.size(); ++place) {
      const Evaluation& one = record_.evaluated[place];
      if (const auto point =
              is_own(one) && one.dims == dims ? space_.point_of(one.config) : std::nullopt) {
        places.emplace(*point, place);
      }
    }
    for (Evaluation one : recalled_) {
      const auto point = one.dims == dims ? space_.point_of(one.config) : std::nullopt;
      if (point && places.emplace(*point, record_.evaluated.size()).second) {
        one.is_earlier = true;
        record_.evaluated.push_back(std::move(one));
      }
    }
    // A constraint may depend on more than the file, such as the caller's own variables.
    const auto points = collect<Point>(places, [](const auto& entry) { return entry.first; });
    for (const Point point : points.empty() ? points : evaluator.allowed(points)) {
      const Evaluation& one = record_.evaluated[places.at(point)];
      exploration.recall({point, one.median_ns});
    }
    return places;
  }

  void keep() {
    std::vector<Evaluation> own;
    std::ranges::copy_if(record_.evaluated, std::back_inserter(own), [&](const Evaluation& one) {
      return is_own(one) && (!one.is_earlier || one.failure);
    });
    memory_.keep(own);
    on_update_();
  }

  [[nodiscard]] search::ExplorationRules rules_at(const Shape& dims) const {
    search::ExplorationRules rules = rules_of(job_);
    const auto spent = static_cast<std::size_t>(std::ranges::count_if(
        made_, [&](const Evaluation& one) { return one.dims == dims && !one.is_earlier; }));
    const std::size_t left = rules.evaluations - std::min(rules.evaluations, spent);
    // The first shards take what does not divide.
    rules.evaluations = (left + rules.part.count - rules.part.number) / rules.part.count;
    return rules;
  }

  void tune_at(std::size_t index) {
    const Shape& dims = sites_[index].planned->dims;
    DeviceEvaluator& evaluator = evaluators_[index];
    search::Exploration exploration(space_, evaluator, sites_[index].tunable->listed,
                                    rules_at(dims));
    std::map<Point, std::size_t> places = recall_into(exploration, evaluator, dims);
    exploration.run(starts(), [&](std::span<const search::Finding> findings) {
      for (const search::Finding& finding : findings) {
        places[finding.point] = record_.evaluated.size();
        record_.evaluated.push_back({row_.problem, row_.variant, dims,
                                     space_.configuration(finding.point), finding.median_ns,
                                     finding.failure});
      }
      keep();
    });
    if (rules_of(job_).part.count > 1) {
      return;
    }

    const auto decision =
        search::decide(exploration, evaluator, [&](Point point, const Failure& failure) {
          Evaluation& evaluation = record_.evaluated[places.at(point)];
          evaluation.failure = failure;
          evaluation.median_ns.reset();
        });
    if (decision) {
      add_winner(index, *decision, exploration.allowed_count());
    } else {
      Result& row = record_.results.emplace_back(sites_[index].tunable->row);
      row.fail(failure_of_all(places));
    }
    keep();
  }

  [[nodiscard]] Failure failure_of_all(const std::map<Point, std::size_t>& places) const {
    for (const auto& [point, place] : places) {
      if (const Evaluation& one = record_.evaluated[place]; one.failure) {
        Failure failure = *one.failure;
        failure.message =
            fmt::format("none of the {} configurations that were tried is right; at {}, {}",
                        places.size(), configuration_text(one.config), failure.message);
        return failure;
      }
    }
    throw bad_input("no configuration has been evaluated; raise --evaluations or --seconds");
  }

  void add_winner(std::size_t index, const search::Decision& decision,
                  std::optional<std::size_t> allowed_points) {
    decisions_[index] = decision;
    const auto ties = collect<Tie>(decision.ties, [&](const search::Standing& tie) {
      return Tie{space_.configuration(tie.point), tie.median_ns, tie.speedup};
    });
    record_.best.push_back({row_.problem, row_.variant, sites_[index].planned->dims,
                            space_.configuration(decision.winner.point), decision.winner.median_ns,
                            ties, allowed_points});
    for (Result& row : evaluators_[index].confirmed_rows(decision.winner.point)) {
      row.case_number = record_.best.size();
      row.note_omitted(
          "odd shapes and races",
          "assay check makes those, once the winner is the variant's first configuration");
      record_.results.push_back(std::move(row));
    }
  }

  /// What each loses against the winner at one shape, as a fraction. Those within the limit get the
  /// full check, since any of them may be recommended.
  std::vector<double> losses_at(std::size_t index, const std::vector<Point>& pool) {
    DeviceEvaluator& evaluator = evaluators_[index];
    const Point winner = decisions_.at(index).winner.point;
    std::map<Point, double> losses{{winner, 0}};
    const auto keep_those_within = [&](std::vector<Point>& points,
                                       const std::vector<search::Samples>& all) {
      std::vector<Point> within{winner};
      for (std::size_t place = 1; place < points.size(); ++place) {
        losses.erase(points[place]);
        if (all.front().failure || all[place].failure) {
          continue;
        }
        const double loss =
            1 / stats::paired_speedup(all.front().ns, all[place].ns, stats::run_alpha, 0).value - 1;
        if (100 * loss <= job_.loss_percent) {
          losses[points[place]] = std::max(loss, 0.0);
          within.push_back(points[place]);
        }
      }
      points = within;
    };
    std::vector<Point> points = evaluator.allowed(pool);
    std::erase(points, winner);
    points.insert(points.begin(), winner);
    if (points.size() > 1) {
      keep_those_within(points, evaluator.measure(points, rounds_for_a_loss));
    }
    if (points.size() > 1) {
      keep_those_within(points, evaluator.confirm(points));
    }
    return collect<double>(
        pool, [&](Point point) { return losses.contains(point) ? losses.at(point) : HUGE_VAL; });
  }

  void find_cover() {
    std::set<Point> distinct;
    for (const auto& [index, decision] : decisions_) {
      distinct.insert(decision.winner.point);
      for (std::size_t tie = 0; tie < std::min(decision.ties.size(), ties_tried_elsewhere); ++tie) {
        distinct.insert(decision.ties[tie].point);
      }
    }
    const std::vector<Point> pool(distinct.begin(), distinct.end());
    std::vector<std::vector<double>> losses(pool.size());
    std::vector<Shape> shapes;
    for (const auto& [index, decision] : decisions_) {
      shapes.push_back(sites_[index].planned->dims);
      const std::vector<double> there = losses_at(index, pool);
      for (std::size_t place = 0; place < pool.size(); ++place) {
        losses[place].push_back(there[place]);
      }
    }
    const std::vector<std::size_t> chosen =
        search::fewest_that_cover(losses, job_.loss_percent / 100);
    for (const std::size_t place : chosen) {
      CoveringConfiguration covering{row_.problem, row_.variant, space_.configuration(pool[place])};
      for (std::size_t shape = 0; shape < shapes.size(); ++shape) {
        if (place ==
            std::ranges::min(chosen, {}, [&](std::size_t other) { return losses[other][shape]; })) {
          covering.shapes.push_back(shapes[shape]);
          covering.loss_percent = std::max(covering.loss_percent, 100 * losses[place][shape]);
        }
      }
      record_.cover.push_back(std::move(covering));
    }
  }

  const TuneJob& job_;
  std::vector<Site> sites_;
  const Result& row_;
  BenchRecord& record_;
  const std::function<void()>& on_update_;
  Space space_;
  Memory memory_;
  std::deque<DeviceEvaluator> evaluators_;
  std::vector<Evaluation> made_;
  std::vector<Evaluation> recalled_;
  std::map<std::size_t, search::Decision> decisions_;  ///< By the index of their site.
};

/// By their variant, in the order in which the variants are declared.
std::vector<std::vector<Site>> sites_in(const Plan& plan) {
  std::vector<std::vector<Site>> groups;
  std::map<std::string, std::size_t> numbers;
  for (const SubjectPlan& subject : plan.subjects) {
    for (const Case& planned : subject.cases) {
      for (const Tunable& tunable : planned.tunables) {
        const std::size_t number =
            numbers.try_emplace(tunable.row.kernel_name(), numbers.size()).first->second;
        groups.resize(numbers.size());
        groups[number].push_back({&planned, &tunable});
      }
    }
  }
  return groups;
}

}  // namespace

search::ExplorationRules rules_of(const TuneJob& job) {
  return {.evaluations = job.evaluations.value_or(job.search_seconds ? limits::evaluations.most
                                                                     : usual_evaluations),
          .seconds = job.search_seconds,
          .seed = job.execution.seed,
          .part = job.shard.value_or(ShardChoice())};
}

void tune_all(const TuneJob& job, Session& session, const std::vector<Evaluation>& made,
              BenchRecord& record, const std::function<void()>& on_update) {
  const std::vector<std::vector<Site>> groups = sites_in(session.plan());
  const bool has_gpu_variants = std::ranges::any_of(
      session.plan().subjects,
      [](const SubjectPlan& subject) { return !subject.cases.front().gpu_variants.empty(); });
  if (groups.empty() && has_gpu_variants) {
    throw missing("nothing can be tuned on the CPU, since the lane model gives no time; use a GPU");
  }
  if (groups.empty()) {
    throw bad_input(
        "no variant that can run has a space; declare one with .tune(name, values), or in Python "
        "with space=");
  }
  for (const std::vector<Site>& sites : groups) {
    try {
      VariantTuner(job, session, sites, record, on_update).run(made);
    } catch (const Error& error) {
      if (error.verdict() != Verdict::bad_input) {
        throw;
      }
      throw bad_input("{}: {}", sites.front().tunable->row.kernel_name(), error.what());
    }
  }
  record.roofs = hardware::Roofline(session.device(), session.ceilings()).roofs_for(record.results);
  record.complete = true;
}

}  // namespace assay::tune
