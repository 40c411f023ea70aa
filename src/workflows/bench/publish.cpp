#include "workflows/bench/publish.hpp"

#include "harness/sanitize/findings.hpp"
#include "record/claim.hpp"
#include "record/sources.hpp"
#include "report/checklist.hpp"

namespace assay {
namespace {

bool lacks_sanitizer_run(const Result& row) {
  const auto is_tool = [](const OmittedCheck& omitted) {
    return enum_named<SanitizerTool>(omitted.name).has_value();
  };
  return row.check && std::ranges::any_of(row.check->not_made, is_tool);
}

bool passes_checklist(const BenchRecord& record, JobRun& run) {
  const StoredRecord stored = stored_record(json_from_text(run.document(record)), "the record");
  const report::Checklist checklist = report::checklist_of(stored, changed_sources(stored));
  run.remark(report::standing_text(checklist));
  return checklist.holds();
}

}  // namespace

void raise_to_publish(SessionOptions& session) {
  Settings& settings = session.settings;
  session.selection.needs_both_shapes = true;
  session.sanitizes_if_it_can = true;
  session.looks_for_races_on_gpu = true;
  if (settings.warmup == 0) {
    settings.warmup.reset();
  }
  if (settings.benchmark) {
    settings.benchmark = std::max(*settings.benchmark, report::least_samples);
  }
}

Verdict verdict_on(const BenchRecord& record, const BenchJob& job, JobRun& run) {
  // A shard alone has too few shapes for the checklist.
  if (job.publish && !record.shard && !passes_checklist(record, run)) {
    return Verdict::check_failed;
  }
  const Tally tally = tally_of(record.results);
  if (tally.failed > 0 || (job.strict && tally.flagged > 0)) {
    return Verdict::check_failed;
  }
  if (record.settings.sanitize && !job.publish &&
      std::ranges::any_of(record.results, lacks_sanitizer_run)) {
    throw missing(
        "compute-sanitizer could not check every variant; the lines that open with 'Not checked' "
        "say why");
  }
  return record.complete ? Verdict::done : Verdict::missing;
}

}  // namespace assay
