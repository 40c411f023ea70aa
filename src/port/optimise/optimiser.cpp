#include "port/optimise/optimiser.hpp"

#include "analysis/trace/names.hpp"
#include "port/source/support.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace assay::port {
namespace {

// A change whose first run gains less than this is not worth the time of a paired measurement.
constexpr double least_promising_speedup = 1.005;

/// The time of a kernel, summed over its template's instances. An empty name takes every kernel.
double kernel_time_ns(const diagnose::TimedRun& run, const std::string& kernel) {
  double total_ns = 0;
  for (const auto& [name, times] : run.kernels) {
    if (kernel.empty() || trace::function_name(name) == kernel) {
      total_ns += times.total_ns;
    }
  }
  return total_ns;
}

/// The kernel's own row, or the total if it has none: an outside rewrite names no kernel.
const KernelTimes& deciding_row(const diagnose::PairedTimes& paired, const std::string& kernel) {
  for (const KernelTimes& row : paired.kernels) {
    if (trace::function_name(row.kernel) == kernel) {
      return row;
    }
  }
  return paired.total;
}

bool edit_the_same_text(const Tuning& one, const Tuning& other) {
  for (const Edit& a : one.edits) {
    for (const Edit& b : other.edits) {
      if (a.file == b.file && a.begin < b.end && b.begin < a.end) {
        return true;
      }
    }
  }
  return false;
}

bool exclude_each_other(const Tuning& one, const Tuning& other) {
  const bool share_a_slot = one.kernel == other.kernel && one.slot == other.slot;
  return share_a_slot || edit_the_same_text(one, other);
}

void reject_as_wrong(TunedChange& change, const std::string& fault) {
  change.outcome = ChangeOutcome::wrong;
  change.reason = fault;
  change.speedup.reset();  // No speed is reported without a passed check.
}

void reject_as_not_faster(TunedChange& change, const std::string& reason) {
  change.outcome = ChangeOutcome::not_faster;
  change.reason = reason;
}

/// A greedy search: each change is measured against the best version so far.
class TuningSearch {
 public:
  TuningSearch(std::string program, const Files& start, Judge& judge, const Observer& observer)
      : program_(std::move(program)),
        start_(start),
        judge_(judge),
        observer_(observer),
        result_{start} {
    if (judge.can_time()) {
      reports_ = judge.diagnose(start);
      best_times_ = judge.time(start);
    }
  }

  /// The longest kernels come first, and for each the remedies for its bottleneck.
  void try_tunings(std::vector<Tuning> tunings) {
    const auto priority = [&](const Tuning& tuning) {
      const auto bottleneck = bottleneck_of(tuning.kernel);
      const bool is_remedy = bottleneck && is_remedy_for(tuning.kind, *bottleneck);
      return std::tuple(kernel_time_ns(best_times_, tuning.kernel), is_remedy);
    };
    std::ranges::stable_sort(tunings, std::greater(), priority);
    for (const Tuning& tuning : tunings) {
      try_tuning(tuning);
    }
  }

  /// Ends early if the optimiser fails or changes nothing, or once there is a suggestion.
  void try_rewrites(const OutsideOptimiser& outside) {
    if (judge_.can_time() && !kept_.empty()) {
      reports_ = judge_.diagnose(result_.files);  // The tunings may have moved the bottlenecks.
    }
    for (int number = 1; number <= outside.tries && !result_.suggestion; ++number) {
      observer_.progress(fmt::format("{}: asking the optimizer, try {}", program_, number));
      const ProposedRewrite rewrite = ask_for_rewrite(outside, request_for_try(number));
      TunedChange change{
          .program = program_, .kind = "outside", .description = rewrite.description};
      if (rewrite.failure) {
        change.reason = rewrite.failure;
        result_.changes.push_back(std::move(change));
        return;
      }
      if (rewrite.files == result_.files) {
        return;
      }
      judge_rewrite(rewrite.files, change);
      result_.changes.push_back(std::move(change));
    }
  }

  Optimised take_result() { return std::move(result_); }

 private:
  struct KeptTuning {
    Tuning tuning;
    std::size_t change_index;  ///< Into result_.changes.
  };

  [[nodiscard]] std::optional<Bottleneck> bottleneck_of(const std::string& kernel) const {
    for (const KernelReport& report : reports_) {
      if (trace::function_name(report.name) == kernel) {
        return report.diagnosis.verdict;
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] RewriteRequest request_for_try(int number) const {
    RewriteRequest request{.try_number = number,
                           .program = program_,
                           .files = result_.files,
                           .kernels = reports_,
                           .changes = result_.changes};
    if (judge_.can_time()) {
      request.device = best_times_.device.name;
    }
    return request;
  }

  void judge_rewrite(const Files& version, TunedChange& change) {
    if (judge_.can_time()) {
      keep_if_faster(version, change);
      if (change.outcome == ChangeOutcome::kept) {
        reports_ = judge_.diagnose(result_.files);
      }
    } else if (const auto fault = judge_.fault_on_target(version)) {
      reject_as_wrong(change, *fault);
    } else {
      result_.suggestion = version;
    }
  }

  /// Without a GPU, the tuning is only listed, as unmeasured.
  void try_tuning(const Tuning& tuning) {
    TunedChange change{.program = program_,
                       .kernel = tuning.kernel,
                       .kind = std::string(name_of(tuning.kind)),
                       .description = tuning.description,
                       .diagnosis = bottleneck_of(tuning.kernel)};
    if (judge_.can_time()) {
      if (kernel_time_ns(best_times_, tuning.kernel) == 0) {
        change.reason = "this run does not launch the kernel";
      } else {
        keep_if_faster(version_with(tuning), change);
      }
    }
    if (change.outcome == ChangeOutcome::kept) {
      drop_tunings_excluded_by(tuning);
      kept_.push_back({tuning, result_.changes.size()});
    }
    result_.changes.push_back(std::move(change));
  }

  /// The starting version with this tuning, and with each kept one that it does not exclude.
  [[nodiscard]] Files version_with(const Tuning& tuning) const {
    std::vector<Edit> edits = tuning.edits;
    for (const KeptTuning& kept : kept_) {
      if (!exclude_each_other(kept.tuning, tuning)) {
        edits.insert(edits.end(), kept.tuning.edits.begin(), kept.tuning.edits.end());
      }
    }
    return with_support(apply_edits(start_, edits));
  }

  void drop_tunings_excluded_by(const Tuning& winner) {
    const auto is_excluded = [&](const KeptTuning& kept) {
      return exclude_each_other(kept.tuning, winner);
    };
    for (const KeptTuning& kept : kept_) {
      if (is_excluded(kept)) {
        reject_as_not_faster(result_.changes[kept.change_index],
                             "it was faster, but gave way to " + winner.description);
      }
    }
    std::erase_if(kept_, is_excluded);
  }

  /// Sets the change's outcome. If that is `kept`, `version` becomes the best so far.
  void keep_if_faster(const Files& version, TunedChange& change) {
    observer_.progress(fmt::format("{}: trying {}", program_, change.description));
    if (const auto fault = judge_.fault_here(version)) {
      reject_as_wrong(change, *fault);
      return;
    }

    diagnose::TimedRun first_run = judge_.time(version);
    const double before_ns = kernel_time_ns(best_times_, change.kernel);
    const double after_ns = kernel_time_ns(first_run, change.kernel);
    if (before_ns < least_promising_speedup * after_ns) {
      reject_as_not_faster(change, "a first run was no faster, so it was not measured further");
      return;
    }

    // The first run selected this change, so counting it in the verdict would favour lucky runs.
    const diagnose::PairedTimes paired = judge_.pair(result_.files, version);
    const KernelTimes& row = deciding_row(paired, change.kernel);
    const stats::Verdict verdict = row.verdict.value_or(stats::Verdict::unresolved);
    change.speedup = row.speedup;
    if (verdict != stats::Verdict::faster) {
      reject_as_not_faster(change, fmt::format("the paired measurement says {}", name_of(verdict)));
      return;
    }
    if (paired.total.verdict == stats::Verdict::slower) {
      reject_as_not_faster(change, "the program's kernels together were slower");
      return;
    }

    if (const auto fault = judge_.fault_on_target(version)) {
      reject_as_wrong(change, *fault);
      return;
    }
    change.outcome = ChangeOutcome::kept;
    result_.files = version;
    best_times_ = std::move(first_run);
  }

  std::string program_;
  const Files& start_;
  Judge& judge_;
  const Observer& observer_;
  Optimised result_;  ///< Its files are the best version so far.
  std::vector<KernelReport> reports_;
  diagnose::TimedRun best_times_;
  std::vector<KeptTuning> kept_;
};

}  // namespace

Optimised optimise(const std::string& program, const Files& start,
                   const std::vector<Tuning>& tunings,
                   const std::optional<OutsideOptimiser>& outside, Judge& judge,
                   const Observer& observer) {
  TuningSearch search(program, start, judge, observer);
  search.try_tunings(tunings);
  if (outside) {
    search.try_rewrites(*outside);
  }
  return search.take_result();
}

}  // namespace assay::port
