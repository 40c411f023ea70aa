#pragma once

#include "record/record.hpp"
#include "search/exploration.hpp"
#include "workflows/bench/session.hpp"

namespace assay::tune {

search::ExplorationRules rules_of(const TuneJob& job);

/// Tunes every variant of the session that has a space, at each of its shapes. `made` are
/// evaluations that count towards the job's budget. `on_update` is called as the record grows.
void tune_all(const TuneJob& job, Session& session, const std::vector<Evaluation>& made,
              BenchRecord& record, const std::function<void()>& on_update);

}  // namespace assay::tune
