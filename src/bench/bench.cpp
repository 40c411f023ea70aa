#include "bench/bench.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace assay {
namespace {

void note_odd_outcome(const Result& odd, Result& timed) {
  if (odd.status == Status::pass && timed.check) {
    timed.check->other_shapes.push_back(odd.dims);
  } else if (odd.failure && odd.failure->cause != Cause::no_reference) {
    timed.flags.push_back(
        {FlagKind::shape_dependent,
         fmt::format("it is right where it was timed but fails at {}: {}. If that shape is "
                     "out of scope, say so with require or skip_if",
                     shape_text(odd.dims), odd.failure->message)});
  }
}

/// Tries each variant that passed on a shape it was not asked for, until it first fails.
void check_odd_case(Session& session, Case odd, std::span<Result> timed_rows) {
  const auto is_open = [](const Result& timed, const Result& odd_row) {
    return timed.variant == odd_row.variant && timed.status == Status::pass &&
           !timed.has_flag(FlagKind::shape_dependent);
  };
  std::erase_if(odd.rows, [&](const Result& row) {
    return std::ranges::none_of(timed_rows,
                                [&](const Result& timed) { return is_open(timed, row); });
  });
  for (const Result& row : session.run(odd, session.settings(), "odd shapes:")) {
    for (Result& timed : timed_rows) {
      if (is_open(timed, row)) {
        note_odd_outcome(row, timed);
      }
    }
  }
}

}  // namespace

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
      std::ranges::move(session.run(planned, session.settings(), label),
                        std::back_inserter(record.results));
      on_update();
    }
    for (const Case& odd : subject.odd_cases) {
      check_odd_case(session, odd, std::span(record.results).subspan(first_row));
    }
  }
  record.complete = true;
}

}  // namespace assay
