#include "diagnose/profile.hpp"
#include "base/host.hpp"
#include "cli/console.hpp"
#include "cli/explain_options.hpp"
#include "cli/values.hpp"
#include "diagnose/gpu.hpp"
#include "record/document.hpp"
#include "record/record_file.hpp"
#include "report/terminal.hpp"

namespace assay::cli {
namespace {

struct ProfileCommand {
  diagnose::ProfileOptions profile;
  std::optional<trace::Profiler> profiler;
  ReportOptions report;
};

bool holds_files(const fs::path& folder) {
  std::error_code ignored;
  return std::ranges::any_of(
      fs::recursive_directory_iterator(folder, ignored),
      [](const fs::directory_entry& entry) { return !entry.is_directory(); });
}

void check_before_running(const ProfileCommand& options) {
  const Command& program = options.profile.program;
  if (program.empty()) {
    throw bad_input("name the program after --, as in 'assay profile -- ./app'");
  }
  if (!find_program(program.front())) {
    throw bad_input(
        "{} is not a program that can be run; check its path, and write ./NAME for one in this "
        "folder",
        program.front());
  }
  if (const auto& out = options.report.output.out;
      out && holds_files(*out / diagnose::raw_folder)) {
    throw bad_input("{} holds an earlier capture; name another folder with --out", out->string());
  }
  if (const auto& model = options.report.explain.model) {
    trace::Gpu unknown;
    diagnose::identify_gpu(unknown, model);
  }
}

ExitStatus run(ProfileCommand& options, const Invocation& invocation) {
  diagnose::ProfileOptions& profile = options.profile;
  profile.program = invocation.passed_through;
  check_before_running(options);
  profile.profiler = trace::choose_profiler(options.profiler);
  profile.explain = options.report.explain;
  profile.explain.program = shell_text(profile.program);

  Explanation record{.command = shell_text(invocation.typed),
                     .program = {{profile.explain.program, std::string(name_of(profile.profiler)),
                                  host::utc_now()}}};
  if (profile.explain.expected) {
    record.expectation = {*profile.explain.expected};
  }
  RecordFile file(options.report.output.out);
  file.save(document_of(record));
  const fs::path folder = file.path().parent_path();
  bool was_interrupted = false;
  try {
    was_interrupted = diagnose::profile(profile, folder, console_observer(), record);
  } catch (const Error&) {
    print_message("what was captured is kept in " + folder.string());
    throw;
  }
  const std::string document = document_of(record);
  file.save(document);
  print_notices(record.notices);
  print_message(fmt::format("the record, the raw output and timeline.json for Perfetto are in {}",
                            folder.string()));
  print_result(options.report.output.json ? document
                                          : report::explanation_text(record, options.report.rows));
  if (was_interrupted) {
    throw Error(ExitStatus::interrupted, "interrupted");
  }
  if (const auto& failure = record.program.value().failure) {
    throw Error(ExitStatus::check_failed, fmt::format("{} {}", profile.program.front(), *failure));
  }
  return ExitStatus::done;
}

}  // namespace

Action add_profile(CLI::App& command) {
  const auto options = std::make_shared<ProfileCommand>();
  trace::Window& window = options->profile.window;
  command.description("Capture a program as it is, and explain it");
  command.add_flag("--counters", options->profile.wants_counters,
                   "Run it again for the counters of the kernels that matter");
  add_number(command, "--delay", window.delay_seconds, 0.0, max_seconds,
             "Start the capture this long after the program");
  add_number(command, "--duration", window.duration_seconds, 0.001, max_seconds,
             "End the capture after this long; the program runs on");
  add_choice(
      command, "--profiler", names_of<trace::Profiler>(),
      [options](const std::string& text) { options->profiler = enum_named<trace::Profiler>(text); },
      "Default: cupti where there is an NVIDIA driver");
  add_report_options(command, options->report);
  command.get_option("--out")->description(
      "The folder for the record and the raw output (default: a new one in assay-runs)");
  command.footer(
      "The program and its arguments follow --.\n\nExamples:\n  assay profile --counters -- ./app "
      "--size 4096\n"
      "  assay profile --delay 30 --duration 5 -- python train.py");
  return [options](const Invocation& invocation) { return run(*options, invocation); };
}

}  // namespace assay::cli
