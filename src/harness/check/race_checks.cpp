#include "harness/check/race_checks.hpp"

#include "lanes/finding_text.hpp"
#include "lanes/findings.hpp"
#include "lanes/protocol.hpp"

namespace assay {
namespace {

using lanes::FaultKind;

FlagKind flag_for(FaultKind kind) {
  switch (kind) {
    case FaultKind::same_value_writes: return FlagKind::same_value_writes;
    case FaultKind::warp_synchronous: return FlagKind::warp_synchronous;
    case FaultKind::check_limit: return FlagKind::weak_check;
    default: return FlagKind::possible_race;
  }
}

bool is_unwritten_read(const lanes::Finding& finding) {
  return finding.kind == FaultKind::possible_uninitialised_read;
}

Failure failure_for(Cause cause, const std::vector<lanes::Finding>& findings) {
  std::string text = lanes::line_for(findings.front());
  if (findings.size() > 1) {
    text += fmt::format(" ({} more like it)", findings.size() - 1);
  }
  return {cause, text};
}

/// The first launch had NaN there. Zero is what a fresh GPU often has, and hides the most.
bool verdict_depends_on_fill(Device& device, bool has_failed,
                             const std::function<Judgement()>& launch) {
  bool depends = false;
  try {
    for (const std::uint8_t fill : {std::uint8_t{0}, lanes::protocol::large_fill}) {
      device.fill_unwritten_with(fill);
      depends = depends || launch().failure.has_value() != has_failed;
    }
  } catch (const lanes::Fault&) {  // As when the value is an index.
    depends = true;
  }
  device.fill_unwritten_with(lanes::protocol::nan_fill);
  return depends;
}

}  // namespace

Judgement launch_under_race_checks(Rig& rig, ActiveVariant& variant,
                                   const std::function<Judgement()>& launch) {
  Device& device = rig.device();
  device.take_findings();  // Those of a baseline that served as the reference.
  Judgement judgement = launch();
  lanes::SortedFindings findings = lanes::sort_findings(device.take_findings());

  std::vector<lanes::Finding> unwritten_reads;
  for (const lanes::Finding& warning : findings.warnings) {
    const FlagKind flag = flag_for(warning.kind);
    if (is_unwritten_read(warning)) {
      unwritten_reads.push_back(warning);
      unwritten_reads.back().kind = FaultKind::uninitialised_read;
    } else if (warning.kind != FaultKind::rejected_launch && !variant.row->has_flag(flag)) {
      variant.row->flags.push_back({flag, lanes::line_for(warning)});
    }
  }
  if (!findings.faults.empty()) {
    return {.failure = failure_for(Cause::race, findings.faults)};
  }
  if (unwritten_reads.empty() || rig.draw().set != InputSet::random) {
    return judgement;
  }
  if (verdict_depends_on_fill(device, judgement.failure.has_value(), launch)) {
    return {.failure = failure_for(Cause::uninitialised_read, unwritten_reads)};
  }
  return launch();  // The outputs must be those that the judgement is of.
}

}  // namespace assay
