#include "workflows/bench/bench.hpp"

#include "harness/sanitize/sanitizer.hpp"
#include "record/sources.hpp"
#include "workflows/bench/odd_shapes.hpp"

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
    const std::vector<FileHash> files = files_of(source);
    // The first is the source itself.
    for (std::size_t index = 1; index < files.size(); ++index) {
      text += files[index].sha256;
    }
  }
  return sha256(text);
}

void note_blind_spots(Result& row, const Case& planned, const SubjectPlan& subject,
                      const DeviceInfo& device) {
  if (!device.is_gpu() && row.lane_checks.empty()) {
    row.note_omitted("races and stray reads", "no tool here looks for them in host variants");
  }
  if (planned.subject.is_python() && subject.odd_cases.empty()) {
    row.note_omitted("odd shapes", "the problem has no function that makes its inputs from sizes");
  }
}

/// A baseline that fails after it was timed takes its comparisons with it.
void drop_comparisons_with_failed(std::vector<Result>& rows) {
  for (Result& row : rows) {
    const auto baseline = std::ranges::find(rows, row.baseline, &Result::variant);
    if (baseline != rows.end() && baseline->status != Status::pass) {
      row.forget_comparison();
    }
  }
}

std::vector<Result> run_case(Session& session, const SubjectPlan& subject, const Case& planned,
                             const std::string& label, FaultyInputs& faulty_inputs) {
  const Settings& settings = session.settings();
  const DeviceInfo& device = session.device().info;
  const auto run_again = [&](const Case& repeated, const Settings& its_settings) {
    return session.run(repeated, its_settings, label);
  };
  std::vector<Result> rows = session.run(planned, settings, label);
  for (Result& row : rows) {
    faulty_inputs.save_for(row, planned, {"--device", device.id}, run_again);
  }
  if (settings.sanitize && device.is_gpu()) {
    sanitize_case(planned, rows, device, settings, run_again);
  } else if (device.is_gpu()) {
    note_unsanitized(rows, sanitizer_obstacle(device).value_or(
                               session.is_in_process() ? "that takes assay check FILE.py --sanitize"
                                                       : "--sanitize was not given"));
  }
  session.check_in_lanes(planned, rows, faulty_inputs);
  drop_comparisons_with_failed(rows);
  for (Result& row : rows) {
    if (row.status == Status::pass) {
      note_blind_spots(row, planned, subject, device);
    }
    if (settings.input_set) {
      row.note_omitted("other input sets", "only one was asked for");
    }
  }
  return rows;
}

}  // namespace

void run_bench(Session& session, BenchRecord& record, const fs::path& folder,
               const std::function<void()>& on_update) {
  if (record.shard) {
    record.shard->plan_sha256 = sha256_of_plan(session);
  }
  const std::size_t total = session.plan().case_count();
  FaultyInputs faulty_inputs(folder.empty() ? folder : folder / "inputs", session.settings(),
                             session.compile_options(), !session.is_in_process());
  std::size_t number = 0;
  for (const SubjectPlan& subject : session.plan().subjects) {
    const std::size_t first_row = record.results.size();
    for (const Case& planned : subject.cases) {
      if (++number; record.shard && !record.shard->has(number)) {
        continue;
      }
      for (Result& row : run_case(session, subject, planned, fmt::format("[{}/{}]", number, total),
                                  faulty_inputs)) {
        row.case_number = number;
        record.results.push_back(std::move(row));
      }
      on_update();
    }
    if (session.settings().input_set) {
      continue;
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
