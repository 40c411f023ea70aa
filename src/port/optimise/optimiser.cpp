#include "port/optimise/optimiser.hpp"

#include "analysis/trace/names.hpp"
#include "base/text.hpp"
#include "port/source/folders.hpp"
#include "port/source/support.hpp"
#include "record/json.hpp"

namespace assay::port {
namespace {

// One run of each decides only whether a paired measurement is worth its time.
constexpr double least_promising_speedup = 1.005;

// A language model may think for a long while.
constexpr double outside_seconds = 1800;

/// Of all of a template's instances. An empty name stands for every kernel.
double time_of(const diagnose::TimedRun& run, const std::string& kernel) {
  double total = 0;
  for (const auto& [name, times] : run.kernels) {
    total += kernel.empty() || trace::function_name(name) == kernel ? times.total_ns : 0;
  }
  return total;
}

bool overlap(const Tuning& one, const Tuning& other) {
  return std::ranges::any_of(one.edits, [&](const Edit& a) {
    return std::ranges::any_of(other.edits, [&](const Edit& b) {
      return a.file == b.file && a.begin < b.end && b.begin < a.end;
    });
  });
}

/// Notes the fault in the change, if there is one.
bool is_wrong(TunedChange& change, const std::optional<std::string>& fault) {
  if (fault) {
    change.outcome = ChangeOutcome::wrong;
    change.reason = fault;
    change.speedup.reset();
  }
  return fault.has_value();
}

class Search {
 public:
  Search(std::string program, const Files& start, Judge& judge, const Observer& observer)
      : program_(std::move(program)),
        start_(start),
        judge_(judge),
        observer_(observer),
        result_{start} {
    if (judge.can_time()) {
      reports_ = judge.diagnose(start);
      times_ = judge.time(start);
    }
  }

  /// The longest kernels come first, and for each the tunings that answer its diagnosis.
  void try_all(std::vector<Tuning> tunings) {
    std::ranges::stable_sort(tunings, std::greater(), [&](const Tuning& tuning) {
      const auto verdict = diagnosis_of(tuning.kernel);
      return std::tuple(time_of(times_, tuning.kernel), verdict && answers(tuning.kind, *verdict));
    });
    for (const Tuning& tuning : tunings) {
      try_tuning(tuning);
    }
  }

  void consult(const OutsideOptimiser& outside) {
    if (judge_.can_time() && !kept_.empty()) {
      reports_ = judge_.diagnose(result_.files);
    }
    for (int number = 1; number <= outside.tries && !result_.suggestion; ++number) {
      const TemporaryFolder scratch;
      const fs::path folder = scratch.path() / "source";
      const fs::path request = scratch.path() / "request.json";
      write_files(folder, result_.files);
      write_file_atomically(request, to_text(request_for(outside, folder, number), 1));
      observer_.progress(fmt::format("{}: asking the optimizer, try {}", program_, number));
      const LimitedRun run =
          run_limited({"sh", "-c", "exec <\"$ASSAY_REQUEST\"\n" + outside.command}, {},
                      {{"ASSAY_REQUEST", request}, {"ASSAY_SOURCE", folder}}, outside_seconds);
      const std::vector<std::string> lines = split(run.output, "\r\n");
      TunedChange change{
          .program = program_,
          .kind = "outside",
          .description = lines.empty() ? "a rewrite by the optimizer" : trim(lines.back())};
      if (run.status != 0) {
        change.description = "no rewrite";
        change.reason =
            fmt::format("the optimizer {}: {}", run.stop.value_or(describe_wait_status(run.status)),
                        trim(run.errors).substr(0, 2000));
        result_.changes.push_back(std::move(change));
        return;
      }
      Files proposed;
      for (const fs::path& file : list_files(folder)) {
        proposed[file.lexically_relative(folder)] = read_file(file);
      }
      if (proposed == result_.files) {
        return;
      }
      if (judge_.can_time()) {
        weigh(proposed, change);
      } else if (!is_wrong(change, judge_.fault_on_target(proposed))) {
        result_.suggestion = proposed;
      }
      if (change.outcome == ChangeOutcome::kept) {
        reports_ = judge_.diagnose(result_.files);
      }
      result_.changes.push_back(std::move(change));
    }
  }

  Optimised take() { return std::move(result_); }

 private:
  struct Kept {
    Tuning tuning;
    std::size_t change;
  };

  [[nodiscard]] std::optional<Bottleneck> diagnosis_of(const std::string& kernel) const {
    const auto found = std::ranges::find(reports_, kernel, [](const KernelReport& report) {
      return trace::function_name(report.name);
    });
    return found != reports_.end() ? std::optional(found->diagnosis.verdict) : std::nullopt;
  }

  [[nodiscard]] Json request_for(const OutsideOptimiser& outside, const fs::path& folder,
                                 int number) const {
    Json request{{"schema", schema_version},
                 {"kind", "optimizer-request"},
                 {"try", number},
                 {"program", program_},
                 {"architecture", outside.architecture},
                 {"device", judge_.can_time() ? Json(times_.device.name) : Json()},
                 {"folder", folder.string()},
                 {"files", Json::array()},
                 {"kernels", Json::array()},
                 {"changes", result_.changes}};
    for (const auto& [file, text] : result_.files) {
      request["files"].push_back(file);
    }
    for (const KernelReport& report : reports_) {
      request["kernels"].push_back({{"name", report.name},
                                    {"total_ns", json_of(report.total_ns)},
                                    {"diagnosis", report.diagnosis}});
    }
    return request;
  }

  void try_tuning(const Tuning& tuning) {
    TunedChange change{program_, tuning.kernel, tuning.kind, tuning.description,
                       diagnosis_of(tuning.kernel)};
    const auto is_rival = [&](const Kept& kept) {
      return (kept.tuning.kernel == tuning.kernel && kept.tuning.slot == tuning.slot) ||
             overlap(kept.tuning, tuning);
    };
    std::vector<Edit> edits = tuning.edits;
    for (const Kept& kept : kept_) {
      if (!is_rival(kept)) {
        edits.insert(edits.end(), kept.tuning.edits.begin(), kept.tuning.edits.end());
      }
    }
    if (judge_.can_time() && time_of(times_, tuning.kernel) == 0) {
      change.reason = "this run does not launch the kernel";
    } else if (judge_.can_time()) {
      weigh(with_support(apply_edits(start_, edits)), change);
    }
    if (change.outcome == ChangeOutcome::kept) {
      for (const Kept& kept : kept_) {
        if (is_rival(kept)) {
          result_.changes[kept.change].outcome = ChangeOutcome::not_faster;
          result_.changes[kept.change].reason =
              "it was faster, but gave way to " + tuning.description;
        }
      }
      std::erase_if(kept_, is_rival);
      kept_.push_back({tuning, result_.changes.size()});
    }
    result_.changes.push_back(std::move(change));
  }

  /// Sets the change's outcome, and takes the version if it is kept.
  void weigh(const Files& version, TunedChange& change) {
    observer_.progress(fmt::format("{}: trying {}", program_, change.description));
    if (is_wrong(change, judge_.fault_here(version))) {
      return;
    }
    change.outcome = ChangeOutcome::not_faster;
    diagnose::TimedRun glance = judge_.time(version);
    if (time_of(times_, change.kernel) < least_promising_speedup * time_of(glance, change.kernel)) {
      change.reason = "a first run was no faster, so it was not measured further";
      return;
    }
    // The glance has chosen this change, so it must have no part in the verdict.
    const diagnose::PairedTimes paired = judge_.pair(result_.files, version);
    const auto own = std::ranges::find(paired.kernels, change.kernel, [](const KernelTimes& row) {
      return trace::function_name(row.kernel);
    });
    const KernelTimes& row = own != paired.kernels.end() ? *own : paired.total;
    change.speedup = row.speedup;
    if (row.verdict != stats::Verdict::faster || paired.total.verdict == stats::Verdict::slower) {
      change.reason = row.verdict == stats::Verdict::faster
                          ? "the program's kernels together were slower"
                          : fmt::format("the paired measurement says {}",
                                        name_of(row.verdict.value_or(stats::Verdict::unresolved)));
    } else if (!is_wrong(change, judge_.fault_on_target(version))) {
      change.outcome = ChangeOutcome::kept;
      result_.files = version;
      times_ = std::move(glance);
    }
  }

  std::string program_;
  const Files& start_;
  Judge& judge_;
  const Observer& observer_;
  Optimised result_;
  std::vector<KernelReport> reports_;
  diagnose::TimedRun times_;  ///< Of the version that stands.
  std::vector<Kept> kept_;
};

}  // namespace

Optimised optimise(const std::string& program, const Files& start,
                   const std::vector<Tuning>& tunings,
                   const std::optional<OutsideOptimiser>& outside, Judge& judge,
                   const Observer& observer) {
  Search search(program, start, judge, observer);
  search.try_all(tunings);
  if (outside) {
    search.consult(*outside);
  }
  return search.take();
}

}  // namespace assay::port
