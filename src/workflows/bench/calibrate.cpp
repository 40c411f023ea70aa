#include "workflows/bench/calibrate.hpp"

#include "base/error.hpp"

#include <algorithm>

namespace assay {
namespace {

// Defined in kernels/calibration.
constexpr const char* spin = "spin";
constexpr const char* chain = "_chain";
constexpr const char* stream = "_stream";

const std::vector<Case>& cases_of(const Session& session, std::string_view problem) {
  return std::ranges::find(
             session.plan().subjects, problem,
             [](const SubjectPlan& subject) { return subject.cases.front().subject.problem; })
      ->cases;
}

/// The duty of the variant that is compared with the baseline. A timer's trial compares none.
std::optional<detail::Duty> rival_in(TrialKind kind) {
  switch (kind) {
    case TrialKind::self: return detail::Duty::twin;
    case TrialKind::slowdown: return detail::Duty::slowdown;
    case TrialKind::timer: break;
  }
  return std::nullopt;
}

Trial trial_of(TrialKind kind, const std::vector<Result>& rows) {
  for (const Result& row : rows) {
    if (row.status != Status::pass) {
      throw Error(Verdict::check_failed,
                  fmt::format("the calibration kernel {} did not pass: {}", row.problem,
                              row.failure ? row.failure->message : row.skip_reason));
    }
  }
  const Result& row = rows.back();
  return {.kind = kind,
          .kernel = row.problem.substr(row.problem.starts_with('_') ? 1 : 0),
          .timer = row.timer.value_or(Timer::wall),
          .timer_resolution_ns = row.timer_resolution_ns,
          .median_ns = row.median_ns.value_or(0),
          .speedup = row.speedup,
          .verdict = row.verdict,
          .samples_ns = row.samples_ns,
          .baseline_samples_ns = row.is_baseline ? std::vector<double>{} : rows.front().samples_ns};
}

}  // namespace

Selection calibration_selection() {
  return {.targets = {
              {.name = spin, .dims = {{{2, 10, 100, 1000}}}}, {.name = chain}, {.name = stream}}};
}

void run_calibration(Session& session, std::size_t self_trials, CalibrationRecord& record,
                     const std::function<void()>& on_update) {
  // Each trial stands alone: no allowance for the others makes its interval wider.
  record.settings.comparisons = 1;
  Settings settings = record.settings;
  const std::size_t slowdown_trials = (self_trials + 1) / 2;
  const std::size_t total = cases_of(session, spin).size() + self_trials + slowdown_trials;

  const auto run = [&](TrialKind kind, Case planned) {
    planned.scrutiny = Scrutiny::plain;
    std::erase_if(planned.rows, [&](const Result& row) {
      return !row.is_baseline && planned.duty_of(row) != rival_in(kind);
    });
    const std::string label = fmt::format("[{}/{}]", record.trials.size() + 1, total);
    Trial trial = trial_of(kind, session.run(planned, settings, label));
    if (kind == TrialKind::timer) {
      trial.expected_ns = 1000 * static_cast<double>(planned.dims.front());
    }
    record.trials.push_back(std::move(trial));
    ++settings.seed;
    on_update();
  };
  for (const Case& planned : cases_of(session, spin)) {
    run(TrialKind::timer, planned);
  }
  for (std::size_t trial = 0; trial < self_trials; ++trial) {
    run(TrialKind::self, cases_of(session, trial % 2 == 0 ? chain : stream).front());
  }
  for (std::size_t trial = 0; trial < slowdown_trials; ++trial) {
    run(TrialKind::slowdown, cases_of(session, chain).front());
  }
  record.complete = true;
}

}  // namespace assay
