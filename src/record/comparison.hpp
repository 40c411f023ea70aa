// What compare and verify report. docs/record.md describes every field.
#pragma once

#include "base/json.hpp"
#include "record/result.hpp"

namespace assay {

enum class RowChange : std::uint8_t { regression, new_failure, fixed, added, removed };
constexpr auto enum_names(RowChange) {
  return std::array{"regression", "new-failure", "fixed", "added", "removed"};
}

/// The old time over the new.
struct RunRatio {
  double value = 1;
  double low = 1;
  double high = 1;
};

/// The later run's row, or the earlier one's name if it has gone. Another tool's row has only a
/// variant, a shape and a time.
struct ComparedRow {
  std::string problem;
  Shape dims;
  std::string variant;
  std::string shape;
  std::string baseline;  ///< The earlier run's file.
  std::optional<Precision> precision;
  std::optional<Scope> scope;
  std::optional<Status> status;
  std::optional<double> error;
  std::optional<double> median_ns;
  std::optional<double> baseline_median_ns;
  std::vector<double> samples_ns;
  std::optional<RunRatio> speedup;
  std::optional<stats::Verdict> verdict;
  std::optional<RowChange> change;
  bool checked = true;
  std::vector<FlagKind> new_flags;  ///< Those about correctness that the earlier row lacks.

  [[nodiscard]] std::string kernel_name() const {
    return problem.empty() ? variant : problem + "/" + variant;
  }
};

struct CompareRecord {
  std::string old_file;
  std::string new_file;
  double threshold_percent = 0;
  std::vector<std::string> differences;
  std::vector<std::string> notices;
  std::vector<ComparedRow> results;

  [[nodiscard]] std::size_t count(RowChange change) const {
    return static_cast<std::size_t>(std::ranges::count(results, change, &ComparedRow::change));
  }

  /// A run that mends the only row has no earlier time for it, and has been compared all the same.
  [[nodiscard]] bool has_compared_a_row() const {
    return std::ranges::any_of(results, [](const ComparedRow& row) {
      return row.speedup || row.change == RowChange::fixed;
    });
  }
};
ASSAY_DECLARE_JSON(CompareRecord);

struct RerunOutcome {
  bool holds = false;
  std::string claim;
  std::vector<std::string> lapses;  ///< What the bundle claims and this machine does not show.
};

struct VerifyRecord {
  std::string claim;
  std::size_t members = 0;
  std::size_t recomputed_rows = 0;
  std::vector<std::string> problems;
  std::vector<std::string> left_out;
  std::optional<RerunOutcome> rerun;
  std::vector<std::string> unchecked;   ///< Members that only the manifest vouches for.
  std::size_t recomputed_profiles = 0;  ///< Files that were read again for the record's figures.
};

}  // namespace assay
