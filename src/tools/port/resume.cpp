#include "port/syntax/parse.hpp"
#include "port/verify/command.hpp"
#include "tools/port/port.hpp"
#include "tools/port/steps.hpp"
#include "tools/port/tuning_stage.hpp"

namespace assay::port {

void resume(const PortOptions& options, const Observer& observer, const Checkpoint& checkpoint,
            PortRecord& record) {
  const fs::path& out = options.input.output;
  Plan plan = load_plan(out);
  const std::vector<Program>& programs = plan.project.programs;
  if (record.baseline.programs.size() != programs.size() ||
      record.ported.programs.size() != programs.size()) {
    throw bad_input("the port in {} did not finish; port again into another folder", out.string());
  }
  const std::vector<std::string> earlier_notices = std::exchange(record.notices, {});
  note_toolchain(options.target, record);
  if (options.command) {
    plan.command = gather_data(*options.command, fs::current_path(),
                               out / original_folder / plan.project.folder, out / data_folder);
  }
  VerifyOptions verify = options.verify;
  verify.command = plan.command;
  Verifier verifier(out, plan.project, options.target, verify, options.gpu, observer);
  const Version baseline(out / baseline_folder, plan.project);
  const Version ported(out / ported_folder, plan.project);
  bool is_edited = false;
  for (std::size_t index = 0; index < programs.size(); ++index) {
    const Program& program = programs[index];
    ProgramCheck& of_baseline = record.baseline.programs[index];
    ProgramCheck& of_port = record.ported.programs[index];
    const bool is_changed = ported.sha256_of(program) != of_port.sha256;
    of_baseline = check_baseline(verifier, baseline, program, options.target, baseline_folder,
                                 plan.latitude_of(program), &of_baseline)
                      .check;
    of_port = verifier.check(ported, program, ported_folder, Latitude::none, &of_port).check;
    is_edited |= is_changed;
    const std::set<std::string> files = files_of(program, ported.sources);
    for (PortFinding& finding : record.findings) {
      if (is_changed && of_port.status == PortStatus::pass && finding.breaks && !finding.fixed &&
          files.contains(finding.file)) {
        finding.fixed = true;
        finding.repair = "The port was edited by hand, and now passes.";
      }
    }
  }
  check_baseline_b(plan, options, verifier, record);
  if (is_edited) {
    write_diff(out, baseline_folder, ported_folder);
    try {
      require_parser();
      plan_for_tuning(plan, out, record);
    } catch (const Error& error) {
      record.notices.push_back(fmt::format(
          "the port was edited, so the planned tunings no longer fit it: {}", error.what()));
    }
  }
  save_plan(plan, out);
  checkpoint();
  // With no GPU, what was measured elsewhere stands, and can now be compiled for the target.
  if (record.optimized && !is_edited && (!options.gpu || !options.optimises)) {
    std::ranges::copy_if(earlier_notices, std::back_inserter(record.notices),
                         [](const std::string& notice) { return notice == times_are_nvidias; });
    const Version optimized(out / optimized_folder, plan.project);
    record.optimized->programs.resize(programs.size());
    for (std::size_t index = 0; index < programs.size(); ++index) {
      ProgramCheck& check = record.optimized->programs[index];
      const std::string timed = check.sha256;
      check = verifier.check(optimized, programs[index], optimized_folder, Latitude::none, &check)
                  .check;
      if (check.sha256 != timed) {
        std::erase_if(record.results,
                      [&](const KernelTimes& row) { return row.program == check.program; });
        std::erase_if(record.results_b,
                      [&](const KernelTimes& row) { return row.program == check.program; });
      }
    }
  } else {
    record.optimized.reset();
    optimise_port(options, plan, verifier, observer, record);
  }
}

}  // namespace assay::port
