#include "port/syntax/parse.hpp"
#include "port/verify/command.hpp"
#include "tools/port/port.hpp"
#include "tools/port/steps.hpp"
#include "tools/port/tuning_stage.hpp"

namespace assay::port {
namespace {

/// `files` are those of a program that the user has edited, and that now passes.
void credit_edits(const std::set<std::string>& files, PortRecord& record) {
  for (PortFinding& finding : record.findings) {
    if (finding.breaks && !finding.fixed && files.contains(finding.file)) {
      finding.fixed = true;
      finding.repair = "The port was edited by hand, and now passes.";
    }
  }
}

/// Checks the baseline and the port. Returns whether the user has edited the port.
bool check_both_again(const PortOptions& options, const Plan& plan, Verifier& verifier,
                      PortRecord& record) {
  const Version baseline(options.input.output / baseline_folder, plan.project);
  const Version ported(options.input.output / ported_folder, plan.project);
  bool is_any_edited = false;
  for (std::size_t index = 0; index < plan.project.programs.size(); ++index) {
    const Program& program = plan.project.programs[index];
    ProgramCheck& of_baseline = record.baseline.programs[index];
    ProgramCheck& of_port = record.ported.programs[index];
    const bool is_edited = ported.sha256_of(program) != of_port.sha256;
    of_baseline = check_baseline(verifier, baseline, program, options.target, baseline_folder,
                                 plan.latitude_of(program), &of_baseline)
                      .check;
    of_port = verifier.check(ported, program, ported_folder, Latitude::none, &of_port).check;
    if (is_edited && of_port.status == PortStatus::pass) {
      credit_edits(files_of(program, ported.sources), record);
    }
    is_any_edited = is_any_edited || is_edited;
  }
  return is_any_edited;
}

void plan_for_edited_port(Plan& plan, const fs::path& out, PortRecord& record) {
  try {
    require_parser();
    plan_for_tuning(plan, out, record);
  } catch (const Error& error) {
    record.notices.push_back(fmt::format(
        "the port was edited, so the planned tunings no longer fit it: {}", error.what()));
  }
}

/// Checks optimized/, which may now be compiled for the target for the first time. Its times stand,
/// but for those of a program that has been edited since.
void keep_earlier_times(const Plan& plan, const fs::path& out, Verifier& verifier,
                        PortRecord& record) {
  if (record.timed_on &&
      RunSite::from_text(*record.timed_on).kind == RunSite::Kind::hip_on_nvidia) {
    record.notices.emplace_back(times_are_nvidias);
  }
  const std::vector<Program>& programs = plan.project.programs;
  const Version optimized(out / optimized_folder, plan.project);
  std::vector<ProgramCheck>& checks = record.optimized.value().programs;
  checks.resize(programs.size());
  for (std::size_t index = 0; index < programs.size(); ++index) {
    ProgramCheck& check = checks[index];
    const std::string timed_sha256 = check.sha256;
    check =
        verifier.check(optimized, programs[index], optimized_folder, Latitude::none, &check).check;
    if (check.sha256 != timed_sha256) {
      const auto is_its_row = [&](const KernelTimes& row) { return row.program == check.program; };
      std::erase_if(record.results, is_its_row);
      std::erase_if(record.results_b, is_its_row);
    }
  }
}

}  // namespace

void resume(const PortOptions& options, const Observer& observer, const Checkpoint& checkpoint,
            PortRecord& record) {
  const fs::path& out = options.input.output;
  Plan plan = load_plan(out);
  const std::size_t program_count = plan.project.programs.size();
  if (record.baseline.programs.size() != program_count ||
      record.ported.programs.size() != program_count) {
    throw bad_input("the port in {} did not finish; port again into another folder", out.string());
  }
  record.notices.clear();
  note_toolchain(options.target, record);
  if (options.command) {
    plan.command = gather_data(*options.command, fs::current_path(),
                               out / original_folder / plan.project.folder, out / data_folder);
  }
  Verifier verifier = verifier_for(options, plan, observer);
  const bool is_edited = check_both_again(options, plan, verifier, record);
  check_baseline_b(plan, options, verifier, record);
  if (is_edited) {
    write_diff(out, baseline_folder, ported_folder);
    plan_for_edited_port(plan, out, record);
  }
  save_plan(plan, out);
  checkpoint();

  const bool measures_here = options.gpu && options.optimises;
  if (record.optimized && !is_edited && !measures_here) {
    keep_earlier_times(plan, out, verifier, record);
  } else {
    record.optimized.reset();
    optimise_port(options, plan, verifier, observer, record);
  }
}

}  // namespace assay::port
