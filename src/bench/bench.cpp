#include "bench/bench.hpp"

#include "bench/odd_shapes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

namespace assay {

namespace {

std::string sha256_of_plan(const Session& session) {
  std::string text;
  for (const SubjectPlan& subject : session.plan().subjects) {
    for (const Case& planned : subject.cases) {
      text += fmt::format("{} {}\n", planned.subject.problem, shape_text(planned.dims));
    }
  }
  for (const Source& source : session.environment().sources) {
    text += source.sha256;
    for (const FileHash& header : source.headers) {
      text += header.sha256;
    }
  }
  return sha256(text);
}

}  // namespace

void run_bench(Session& session, BenchRecord& record, const std::function<void()>& on_update) {
  if (record.shard) {
    record.shard->plan_sha256 = sha256_of_plan(session);
  }
  const std::size_t total = session.plan().case_count();
  std::size_t number = 0;
  for (const SubjectPlan& subject : session.plan().subjects) {
    const std::size_t first_row = record.results.size();
    for (const Case& planned : subject.cases) {
      if (++number; record.shard && !record.shard->has(number)) {
        continue;
      }
      std::vector<Result> rows =
          session.run(planned, session.settings(), fmt::format("[{}/{}]", number, total));
      session.check_in_lanes(planned, rows);
      for (Result& row : rows) {
        row.case_number = number;
        record.results.push_back(std::move(row));
      }
      on_update();
    }
    for (const Case& odd : subject.odd_cases) {
      check_odd_case(odd, std::span(record.results).subspan(first_row), [&](const Case& rest) {
        return session.run(rest, session.settings(), "odd shapes:");
      });
    }
  }
  record.roofs = hardware::Roofline(session.device(), session.ceilings()).roofs_for(record.results);
  record.complete = true;
}

}  // namespace assay
