#include "record/comparison.hpp"

#include "record/document.hpp"
#include "record/json.hpp"

namespace assay {

ASSAY_DEFINE_JSON(RunRatio, value, low, high);
ASSAY_DEFINE_JSON(ComparedRow, problem, dims, variant, shape, baseline, precision, scope, status,
                  error, median_ns, baseline_median_ns, samples_ns, speedup, verdict, change,
                  checked, new_flags);
ASSAY_DEFINE_JSON(CompareRecord, old_file, new_file, threshold_percent, differences, notices,
                  results);
ASSAY_DEFINE_JSON(RerunOutcome, holds, claim, lapses);
ASSAY_DEFINE_JSON(VerifyRecord, claim, members, recomputed_rows, problems, left_out, rerun,
                  unchecked, recomputed_profiles);

std::string document_of(const CompareRecord& record, const Json& job) {
  return document_with_kind("compare", job, json_of(record));
}
std::string document_of(const VerifyRecord& record, const Json& job) {
  return document_with_kind("verify", job, json_of(record));
}

}  // namespace assay
