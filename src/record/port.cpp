#include "record/port.hpp"

#include "record/document.hpp"
#include "record/json.hpp"

#include <algorithm>

namespace assay {

ASSAY_DEFINE_JSON(PortFinding, file, line, kind, breaks, fixed, cause, repair);
ASSAY_DEFINE_JSON(UnmappedName, file, line, name);
ASSAY_DEFINE_JSON(PortEdit, file, line, before, after, reason);
ASSAY_DEFINE_JSON(ProgramCheck, program, sha256, status, reason, builds, kernels, ran_on,
                  original_ran_on, exit_status, self_check_only, launches, compared_launches,
                  first_differing_kernel, notes);
ASSAY_DEFINE_JSON(KernelTimes, program, kernel, shape, launches, baseline_median_ns, median_ns,
                  speedup, verdict, status, untuned, notes, baseline_samples_ns, samples_ns);
ASSAY_DEFINE_JSON(TunedChange, program, kernel, kind, description, diagnosis, outcome, reason,
                  speedup);

void to_json(Json& json, const PortVersion& version) {
  const ProgramCheck worst = version.worst();
  json = {
      {"status", to_field(worst.status)},
      {"reason", to_field(worst.reason)},
      {"self_check_only", std::ranges::any_of(version.programs, &ProgramCheck::self_check_only)},
      {"first_differing_kernel", to_field(worst.first_differing_kernel)},
      {"programs", version.programs},
      {"edits", version.edits}};
}

void from_json(const Json& json, PortVersion& version) {
  json.at("programs").get_to(version.programs);
  json.at("edits").get_to(version.edits);
}

ASSAY_DEFINE_JSON(PortRecord, complete, environment, hypothesis, input, architecture, rocm,
                  translator, compiler, tolerance, errors, notices, unmapped, findings, baseline,
                  ported, baseline_b, optimized, timed_on, changes, results, results_b);
ASSAY_DEFINE_JSON(VersusRecord, environment, hypothesis, baseline, variant, timed_on, notices,
                  results, total);

std::string ProgramCheck::evidence() const {
  if (reason) {
    return *reason;
  }
  return self_check_only ? fmt::format("self-check only, in {}", ran_on.value_or(""))
                         : fmt::format("{} of {} launches compared: {} against the original in {}",
                                       compared_launches, launches, ran_on.value_or(""),
                                       original_ran_on.value_or(""));
}

ProgramCheck PortVersion::worst() const {
  return programs.empty() ? ProgramCheck{.reason = "it has not been checked"}
                          : std::ranges::max(programs, {}, &ProgramCheck::status);
}

std::string claim_of(const std::vector<KernelTimes>& results, const std::string& baseline,
                     const std::string& device) {
  return fmt::format("improved {} of {} against {} on {}",
                     std::ranges::count_if(results,
                                           [](const KernelTimes& row) {
                                             return row.verdict == stats::Verdict::faster &&
                                                    !row.untuned;
                                           }),
                     results.size(), baseline, device);
}

std::string claim_of(const PortRecord& record) {
  if (!record.timed_on) {
    return "nothing was timed, so no speedup is claimed";
  }
  const std::string claim = claim_of(record.results, "Baseline A", *record.timed_on);
  return record.results_b.empty()
             ? claim
             : claim + "\n" + claim_of(record.results_b, "Baseline B", *record.timed_on);
}

namespace {

template <class Record>
std::string document_with_claim(const char* kind, const Record& record, const std::string& claim) {
  Json json{{"claim", claim}};
  json.update(Json(record));
  return document_with_kind(kind, json);
}

}  // namespace

std::string document_of(const PortRecord& record) {
  return document_with_claim("port", record, claim_of(record));
}

std::string document_of(const VersusRecord& record) {
  return document_with_claim("versus", record,
                             claim_of(record.results, record.baseline, record.timed_on));
}

}  // namespace assay
