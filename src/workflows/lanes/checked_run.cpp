#include "workflows/lanes/checked_run.hpp"

#include "base/error.hpp"
#include "base/layout.hpp"
#include "base/stopwatch.hpp"
#include "workflows/lanes/fill_trials.hpp"
#include "workflows/lanes/run_report.hpp"

#include <sys/wait.h>

namespace assay {
namespace {

using lanes::FaultKind;

/// The runtime has printed the others as they happened.
bool comes_from_checks(const lanes::Finding& finding) { return finding.kind >= FaultKind::race; }

void tell(const lanes::SortedFindings& findings, const Observer& observer) {
  for (const auto* const group : {&findings.warnings, &findings.faults}) {
    for (const lanes::Finding& finding : *group) {
      if (comes_from_checks(finding)) {
        observer.message(paragraph_for(finding));
      }
    }
  }
}

void require_place_for(const fs::path& report, const lanes::Compilation& compilation) {
  for (const fs::path& source : compilation.sources) {
    if (std::error_code absent; fs::equivalent(report, source, absent)) {
      throw bad_input("--report would overwrite the source {}; name a .json file", source.string());
    }
  }
  make_folder(fs::absolute(report).parent_path(), "name another file with --report");
  const AtomicFile trial(report);  // It is dropped, so an earlier report stays.
}

}  // namespace

int run_in_lane_model(const ProgramRunOptions& options, const Observer& observer) {
  namespace protocol = lanes::protocol;
  if (options.report) {
    require_place_for(*options.report, options.compilation);
  }
  const TemporaryFolder scratch;
  ModelProgram program{
      .file = scratch.path() / "program",
      .command = {fs::path(options.compilation.sources.front()).replace_extension()},
      .check_mib = options.check_mib};
  extend(program.command, options.arguments);
  lanes::compile(options.compilation, program.file, layout::cache_folder());

  const RunFiles files;
  const Stopwatch running;
  const ForegroundRun run =
      run_in_place(program.file, program.command, files.variables_for(program));
  program.seconds = running.elapsed_seconds();

  std::vector<lanes::Finding> found = files.findings();
  lanes::locate_host_accesses(found, program.file);
  lanes::SortedFindings findings = lanes::sort_findings(std::move(found), options.accepted_lines);
  const auto hand_over = [&] {
    tell(findings, observer);
    if (options.report) {
      write_file_atomically(*options.report, report_text(findings, options, run));
    }
  };
  try {
    if (!run.was_interrupted) {
      settle_unwritten_reads(program, files.results(), findings, observer);
    }
  } catch (const Error&) {  // An interrupt must not cost what the first run found.
    hand_over();
    throw;
  }
  hand_over();
  const bool has_found_fault = std::ranges::any_of(findings.faults, comes_from_checks);
  return has_found_fault && !run.was_interrupted
             ? W_EXITCODE(exit_status_of(Verdict::check_failed), 0)
             : run.status;
}

}  // namespace assay
