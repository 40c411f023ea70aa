// The last stages of a search: the contenders race, and the survivors are confirmed.
#pragma once

#include "search/exploration.hpp"

namespace assay::search {

struct Standing {
  Point point = 0;
  double median_ns = 0;
  std::optional<stats::Speedup> speedup;  ///< Over the winner.
};

struct Decision {
  Standing winner;
  std::vector<Standing> ties;
};

using OnFailure = std::function<void(Point, const Failure&)>;

/// The evaluator's last confirmation is the one that the decision rests on. Nothing if every
/// configuration that was explored has failed.
std::optional<Decision> decide(Exploration& exploration, Evaluator& evaluator,
                               const OnFailure& on_failure);

}  // namespace assay::search
