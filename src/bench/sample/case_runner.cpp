#include "bench/sample/case_runner.hpp"

#include "base/error.hpp"
#include "bench/check/checks.hpp"
#include "bench/sample/timing.hpp"
#include "lanes/fault.hpp"
#include "stats/summary.hpp"

namespace assay {
namespace {

constexpr double throttled_fraction = 0.97;

void judge_conditions(Result& row, const DeviceInfo& device, const Conditions& conditions) {
  if (conditions.other_processes > 0) {
    row.flags.push_back(
        {FlagKind::shared_device,
         fmt::format("{} other process(es) had the GPU open, which may slow any sample",
                     conditions.other_processes)});
  }
  if (row.clocks_mhz.empty() || !device.clock_mhz) {
    return;
  }
  if (const double mhz = stats::median(row.clocks_mhz);
      mhz < throttled_fraction * *device.clock_mhz) {
    const std::string& reasons = conditions.throttle_reasons;
    row.flags.push_back(
        {FlagKind::throttled,
         fmt::format("it ran at {:.0f} MHz, below the rated {:.0f}{}", mhz, *device.clock_mhz,
                     reasons.empty() ? "" : ", because of " + reasons)});
  }
}

}  // namespace

std::vector<Result> CaseRunner::run(const Case& planned, const std::vector<Body>& bodies,
                                    const Settings& settings) {
  heartbeat_.beat(Phase::setting_up);
  Declaration declaration(planned.subject.problem, bodies, planned.dims, device_.info());
  std::vector<Result> rows = planned.rows;
  std::vector<Contender> contenders;
  for (int index = 0; index < std::ssize(rows); ++index) {
    if (Result& row = rows[index]; is_pending(row)) {
      const DeclaredVariant* variant = declaration.find_variant(row.variant);
      if (variant == nullptr) {
        throw bad_input(
            "{} no longer declares the variant '{}'; a problem's body must declare the "
            "same each time",
            row.problem, row.variant);
      }
      row.status = Status::pass;  // Until a check says otherwise.
      contenders.push_back({.row = &row, .row_index = index, .spec = &variant->spec});
    }
  }
  if (contenders.empty()) {
    return rows;
  }

  Rig rig(device_, declaration, rows, heartbeat_);
  try {
    (planned.is_check_only ? check_once : check_thoroughly)(rig, contenders, settings.seed);
  } catch (const lanes::Fault& fault) {  // In the reference: a variant's own is caught nearer.
    if (fault.kind() != lanes::FaultKind::refusal) {
      throw;
    }
    for (const Contender& contender : contenders) {
      contender.row->skip(fmt::format("its reference cannot run: {}", fault.what()));
    }
  }
  if (planned.is_check_only || device_.info().kind == DeviceKind::lanes) {
    return rows;
  }
  time_contenders(rig, contenders, settings, clock_);

  const Conditions conditions = device_.conditions();
  for (Result& row : rows) {
    if (row.median_ns) {
      judge_conditions(row, device_.info(), conditions);
    }
  }
  return rows;
}

}  // namespace assay
