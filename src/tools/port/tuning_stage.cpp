#include "tools/port/tuning_stage.hpp"

#include "analysis/trace/names.hpp"
#include "base/text.hpp"
#include "compile/compiler.hpp"
#include "port/optimise/machine.hpp"
#include "port/source/folders.hpp"

namespace assay::port {
namespace {

/// An earlier run's folder may hold the user's edits.
fs::path fresh_folder(const fs::path& out, const std::string& name) {
  set_aside(out / name);
  copy_folder(out / ported_folder, out / name);
  return out / name;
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

  [[nodiscard]] std::vector<Tuning> tunings_of(const Program& program) const {
    std::vector<Tuning> tunings;
    const auto planned = plan_.tuned_sha256.find(program.name);
    if (planned != plan_.tuned_sha256.end() && planned->second == ported_.sha256_of(program)) {
      std::ranges::copy_if(plan_.tunings, std::back_inserter(tunings), [&](const Tuning& tuning) {
        return tuning.program == program.name &&
               std::ranges::all_of(tuning.edits, [&](const Edit& edit) {
                 return files_.contains(edit.file) &&
                        files_.at(edit.file) == ported_.sources.at(edit.file).text() &&
                        edit.begin <= edit.end && edit.end <= files_.at(edit.file).size();
               });
      });
    }
    return tunings;
  }

  void tune(const Program& program, const ProgramCheck& check) {
    std::optional<MachineJudge> judge;
    judge.emplace(verifier_, plan_.project, program, check,
                  program.has_main ? timing_ : std::nullopt, observer_);
    if (const auto fault = judge->can_time() ? judge->fault_here(files_) : std::nullopt) {
      record_.notices.push_back(
          fmt::format("{} was not timed, since it could not be verified on this GPU: {}",
                      program.name, *fault));
      judge.emplace(verifier_, plan_.project, program, check, std::nullopt, observer_);
    }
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
    for (const Program& rival :
         plan_.baseline_b ? plan_.baseline_b->programs : std::vector<Program>()) {
      if (rival.name == program.name) {
        std::ranges::copy(judge.race(Version(out_ / baseline_b_folder, plan_.baseline_b.value()),
                                     rival, baseline_b_folder, Latitude::buffers, files),
                          std::back_inserter(record_.results_b));
      }
    }
    record_.timed_on = hip_device_name(options_.gpu.value());
  }

  void check_optimized() {
    const Version version(out_ / optimized_folder, plan_.project);
    PortVersion& optimized = record_.optimized.emplace();
    for (std::size_t index = 0; index < plan_.project.programs.size(); ++index) {
      const ProgramCheck& ported = record_.ported.programs[index];
      const Program& program = plan_.project.programs[index];
      optimized.programs.push_back(version.sha256_of(program) == ported.sha256
                                       ? ported
                                       : verifier_.check(version, program, optimized_folder).check);
    }
    for (KernelTimes& row : record_.results) {
      row.untuned = true;
      for (const TunedChange& change : record_.changes) {
        if (change.outcome == ChangeOutcome::kept && change.program == row.program &&
            (change.kernel.empty() || change.kernel == trace::function_name(row.kernel))) {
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

void write_diff(const fs::path& out, const std::string& before, const std::string& name) {
  write_file_atomically(out / (name + ".diff"),
                        run_process({"diff", "-ruN", before, name}, out).text);
}

}  // namespace assay::port
