// The first stage of a search: a few samples of each configuration that seems worth them.
#pragma once

#include "search/evaluator.hpp"
#include "search/model.hpp"

#include <assay/api/job.hpp>

#include <functional>
#include <unordered_map>

namespace assay::search {

struct Finding {
  Point point = 0;
  std::optional<double> median_ns;
  std::optional<Failure> failure;
};

struct ExplorationRules {
  std::size_t evaluations = 0;
  std::optional<double> seconds;
  std::uint64_t seed = 1;
  ShardChoice part;  ///< Of the space. Several runs may each explore one.
};

class Exploration {
 public:
  /// `listed` holds all the points that may be asked for, if they are known. Throws if the
  /// constraint allows none.
  Exploration(const Space& space, Evaluator& evaluator, std::optional<std::vector<Point>> listed,
              ExplorationRules rules);

  /// What an earlier run found. It is not evaluated again, and costs nothing of the budget.
  void recall(const Finding& finding);

  /// Evaluates `starts` first, as far as they are allowed. `on_batch` gets the new findings.
  void run(std::span<const Point> starts,
           const std::function<void(std::span<const Finding>)>& on_batch);

  /// Those that could be the fastest, for all the noise that was seen. The likeliest comes first.
  [[nodiscard]] std::vector<Point> contenders() const;

  /// For a configuration that a later stage found wrong.
  void strike(Point point);

  /// Absent if the space is too large to list.
  [[nodiscard]] std::optional<std::size_t> allowed_count() const { return allowed_count_; }

 private:
  [[nodiscard]] bool is_open(Point point) const;
  std::vector<Point> open_among(std::vector<Point> points);
  std::vector<Point> draw_open(std::size_t count);
  [[nodiscard]] std::vector<Observation> fastest_first() const;
  std::vector<Point> choose(std::size_t count);
  std::vector<Finding> evaluate(std::vector<Point> points);
  void add(const Observation& observation);

  const Space& space_;
  Evaluator& evaluator_;
  ExplorationRules rules_;
  std::mt19937_64 random_;
  Model model_;

  /// Sorted. Only allowed points, and only of this part.
  std::optional<std::vector<Point>> listed_;
  std::optional<std::size_t> allowed_count_;

  /// Their times are scaled by how the anchor fared in the same rounds, so drift cancels.
  std::vector<Observation> observations_;
  std::unordered_map<Point, std::size_t> places_;
  std::size_t recalled_ = 0;  ///< They are the first observations.
  std::optional<Observation> anchor_;
  std::vector<double> log_ranges_;  ///< Of each configuration's samples over the anchor's.
};

}  // namespace assay::search
