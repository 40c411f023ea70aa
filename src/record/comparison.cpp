#include "record/comparison.hpp"

#include "record/json.hpp"

namespace assay {

ASSAY_DEFINE_JSON(RunRatio, value, low, high);
ASSAY_DEFINE_JSON(ComparedRow, problem, dims, variant, shape, baseline, precision, scope, status,
                  error, median_ns, baseline_median_ns, samples_ns, speedup, verdict, change,
                  checked);
ASSAY_DEFINE_JSON(CompareRecord, old_file, new_file, threshold_percent, differences, notices,
                  results);
ASSAY_DEFINE_JSON(RerunOutcome, holds, claim, lapses);
ASSAY_DEFINE_JSON(VerifyRecord, claim, members, recomputed_rows, problems, left_out, rerun);

std::string document_of(const CompareRecord& record) {
  return document_with_kind("compare", record);
}
std::string document_of(const VerifyRecord& record) { return document_with_kind("verify", record); }

}  // namespace assay
