#include "bench/bench.hpp"

#include "bench/odd_shapes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace assay {

void run_bench(Session& session, BenchRecord& record, const std::function<void()>& on_update) {
  std::size_t total = 0;
  for (const SubjectPlan& subject : session.plan().subjects) {
    total += subject.cases.size();
  }
  std::size_t number = 0;
  for (const SubjectPlan& subject : session.plan().subjects) {
    const std::size_t first_row = record.results.size();
    for (const Case& planned : subject.cases) {
      const std::string label = fmt::format("[{}/{}]", ++number, total);
      std::vector<Result> rows = session.run(planned, session.settings(), label);
      session.check_in_lanes(planned, rows);
      std::ranges::move(rows, std::back_inserter(record.results));
      on_update();
    }
    for (const Case& odd : subject.odd_cases) {
      check_odd_case(odd, std::span(record.results).subspan(first_row), [&](const Case& rest) {
        return session.run(rest, session.settings(), "odd shapes:");
      });
    }
  }
  record.complete = true;
}

}  // namespace assay
