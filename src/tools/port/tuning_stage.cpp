#include "tools/port/tuning_stage.hpp"

#include "analysis/trace/names.hpp"
#include "base/text.hpp"
#include "compile/compiler.hpp"
#include "port/optimise/machine.hpp"
#include "port/source/folders.hpp"
#include "tools/port/steps.hpp"

namespace assay::port {
namespace {

/// A new copy of the port. An earlier run's folder is set aside, since it may hold the user's
/// edits.
fs::path fresh_folder(const fs::path& out, const std::string& name) {
  set_aside(out / name);
  copy_folder(out / ported_folder, out / name);
  return out / name;
}

bool was_kept_for(const TunedChange& change, const KernelTimes& row) {
  // A change that names no kernel is to the whole program.
  const bool is_to_kernel =
      change.kernel.empty() || change.kernel == trace::function_name(row.kernel);
  return change.outcome == ChangeOutcome::kept && change.program == row.program && is_to_kernel;
}

class TuningStage {
 public:
  TuningStage(const PortOptions& options, const Plan& plan, Verifier& verifier,
              const Observer& observer, PortRecord& record)
      : options_(options),
        plan_(plan),
        verifier_(verifier),
        observer_(observer),
        record_(record),
        out_(options.input.output),
        ported_(out_ / ported_folder, plan.project),
        files_(read_source_files(ported_.folder, plan.project)) {}

  void run() {
    if (options_.gpu && options_.optimises && options_.verify.runs) {
      choose_timing();
    }
    record_.changes.clear();
    record_.results.clear();
    record_.results_b.clear();
    record_.timed_on.reset();
    for (std::size_t index = 0; index < plan_.project.programs.size(); ++index) {
      if (const ProgramCheck& check = record_.ported.programs[index];
          check.status != PortStatus::fail) {
        tune(plan_.project.programs[index], check);
      }
    }
    if (record_.timed_on) {
      write_files(fresh_folder(out_, optimized_folder), files_);
      write_diff(out_, ported_folder, optimized_folder);
      check_optimized();
      note_kept_changes();
      if (options_.gpu.value().is_nvidia()) {
        record_.notices.emplace_back(times_are_nvidias);
      }
    }
  }

 private:
  void choose_timing() {
    try {
      const bool is_nvidia = options_.gpu.value().is_nvidia();
      compile::find_compiler(compile::Language::hip, options_.gpu.value().architecture);
      timing_ = {
          .profiler = trace::choose_profiler(is_nvidia ? Profiler::cupti : Profiler::rocprofv3),
          .rounds = options_.rounds,
          .time_limit_seconds = options_.verify.time_limit_seconds};
    } catch (const Error& error) {
      record_.notices.push_back(fmt::format("nothing was timed: {}", error.what()));
    }
  }

  /// Whether the edit's offsets mean in the present files what they meant when it was planned.
  [[nodiscard]] bool still_fits(const Edit& edit) const {
    if (!files_.contains(edit.file)) {
      return false;
    }
    const std::string& text = files_.at(edit.file);
    // Programs may share a file, which a change that was kept for another one has then moved.
    const bool is_untouched = text == ported_.sources.at(edit.file).text();
    // The offsets come from plan.json, which may be damaged.
    const bool lies_within = edit.begin <= edit.end && edit.end <= text.size();
    return is_untouched && lies_within;
  }

  [[nodiscard]] std::vector<Tuning> tunings_of(const Program& program) const {
    const auto planned = plan_.tuned_sha256.find(program.name);
    if (planned == plan_.tuned_sha256.end() || planned->second != ported_.sha256_of(program)) {
      return {};  // None was planned for the program as it is now.
    }
    const auto fits = [&](const Edit& edit) { return still_fits(edit); };
    std::vector<Tuning> tunings;
    for (const Tuning& tuning : plan_.tunings) {
      if (tuning.program == program.name && std::ranges::all_of(tuning.edits, fits)) {
        tunings.push_back(tuning);
      }
    }
    return tunings;
  }

  void tune(const Program& program, const ProgramCheck& check) {
    std::optional<MachineJudge> judge;
    judge.emplace(verifier_, plan_.project, program, check,
                  program.has_main ? timing_ : std::nullopt, observer_);
    if (judge->can_time()) {
      if (const std::optional<std::string> fault = judge->fault_here(files_)) {
        record_.notices.push_back(
            fmt::format("{} was not timed, since it could not be verified on this GPU: {}",
                        program.name, *fault));
        judge.emplace(verifier_, plan_.project, program, check, std::nullopt, observer_);
      }
    }
    // An outside optimiser's proposals can be checked only where the port itself could be.
    const bool can_judge = judge->can_time() || check.status == PortStatus::pass;
    try {
      const Optimised optimised =
          optimise(program.name, files_, tunings_of(program),
                   can_judge ? options_.outside : std::nullopt, *judge, observer_);
      std::ranges::copy(optimised.changes, std::back_inserter(record_.changes));
      if (optimised.suggestion) {
        write_files(fresh_folder(out_, "suggested"), *optimised.suggestion);
        write_diff(out_, ported_folder, "suggested");
      }
      if (judge->can_time()) {
        race(program, *judge, optimised.files);
        files_ = optimised.files;
      }
    } catch (const Error& error) {
      if (error.verdict() == Verdict::interrupted) {
        throw;
      }
      std::erase_if(record_.changes,
                    [&](const TunedChange& change) { return change.program == program.name; });
      record_.notices.push_back(fmt::format("{} was not timed: {}", program.name, error.what()));
    }
  }

  void race(const Program& program, MachineJudge& judge, const Files& files) {
    std::ranges::copy(judge.race(Version(out_ / baseline_folder, plan_.project), program,
                                 "baseline", plan_.latitude_of(program), files),
                      std::back_inserter(record_.results));
    if (plan_.baseline_b) {
      race_baseline_b(*plan_.baseline_b, program, judge, files);
    }
    record_.timed_on = hip_site_of(options_.gpu.value()).text();
  }

  void race_baseline_b(const Project& rivals, const Program& program, MachineJudge& judge,
                       const Files& files) {
    for (const Program& rival : rivals.programs) {
      if (rival.name == program.name) {
        std::ranges::copy(judge.race(Version(out_ / baseline_b_folder, rivals), rival,
                                     baseline_b_folder, Latitude::buffers, files),
                          std::back_inserter(record_.results_b));
      }
    }
  }

  void check_optimized() {
    const Version version(out_ / optimized_folder, plan_.project);
    PortVersion& optimized = record_.optimized.emplace();
    for (std::size_t index = 0; index < plan_.project.programs.size(); ++index) {
      const ProgramCheck& ported = record_.ported.programs[index];
      const Program& program = plan_.project.programs[index];
      if (version.sha256_of(program) == ported.sha256) {
        optimized.programs.push_back(ported);
      } else {
        optimized.programs.push_back(verifier_.check(version, program, optimized_folder).check);
      }
    }
  }

  /// Gives each timed kernel the changes that were kept for it.
  void note_kept_changes() {
    for (KernelTimes& row : record_.results) {
      row.untuned = true;
      for (const TunedChange& change : record_.changes) {
        if (was_kept_for(change, row)) {
          row.notes.push_back(change.description);
          row.untuned = false;
        }
      }
      if (row.untuned && row.verdict == stats::Verdict::faster) {
        row.notes.emplace_back("no change was kept for it, so it is not counted as improved");
      }
    }
  }

  const PortOptions& options_;
  const Plan& plan_;
  Verifier& verifier_;
  const Observer& observer_;
  PortRecord& record_;
  fs::path out_;
  Version ported_;
  Files files_;  ///< With the changes that have been kept so far.
  std::optional<diagnose::VersusOptions> timing_;
};

}  // namespace

void optimise_port(const PortOptions& options, const Plan& plan, Verifier& verifier,
                   const Observer& observer, PortRecord& record) {
  TuningStage(options, plan, verifier, observer, record).run();
}

}  // namespace assay::port
