#include "evidence/compare/compare.hpp"

#include "cli/output.hpp"
#include "cli/values.hpp"
#include "report/terminal.hpp"

namespace assay::cli {
namespace {

struct CompareArguments {
  std::string old_path;
  std::string new_path;
  evidence::CompareOptions compare;
  OutputOptions output;
  bool forces = false;
};

template <class Destination>
void add_percent(CLI::App& command, const std::string& name, Destination& destination,
                 const std::string& help) {
  constexpr double most_percent = 1e6;
  add_number(command, name, destination, 0.0, most_percent, help)
      ->type_name("PERCENT")
      ->transform([](const std::string& text) {
        return trim(text.substr(0, text.size() - (text.ends_with('%') ? 1 : 0)));
      });
}

ExitStatus compare(const CompareArguments& arguments) {
  const evidence::Run old_run = evidence::load_run(arguments.old_path);
  const CompareRecord record =
      evidence::compare_runs(old_run, evidence::load_run(arguments.new_path), arguments.compare);
  if (!record.differences.empty() && !arguments.forces) {
    throw bad_input(
        "these runs are not alike: {}. Measure both the same way, or go on with --force",
        join(record.differences, "; "));
  }
  deliver(arguments.output, document_of(record), report::compare_text(record));
  return record.count(RowChange::regression) + record.count(RowChange::new_failure) > 0
             ? ExitStatus::check_failed
             : ExitStatus::done;
}

}  // namespace

Action add_compare(CLI::App& command) {
  const auto arguments = std::make_shared<CompareArguments>();
  command.description("Compare two runs, and exit with 1 on a regression or a new failure");
  command
      .add_option("old", arguments->old_path,
                  "A record or its folder, or the JSON of NVBench or Google Benchmark")
      ->type_name("OLD")
      ->required();
  command.add_option("new", arguments->new_path, "The same, of the later run")
      ->type_name("NEW")
      ->required();
  add_percent(command, "--threshold", arguments->compare.threshold_percent,
              "How much more time is a regression (default 5)");
  add_percent(command, "--drift", arguments->compare.drift_percent,
              "How far the machine may drift between runs (default: the rows' spread, and at least "
              "3 on a GPU or 5 on a CPU)");
  command.add_flag("--force", arguments->forces,
                   "Go on although the device, timer, scope or cache state differs");
  add_output_options(command, arguments->output);
  command.footer("Example:\n  assay compare runs/main runs/branch --threshold 3");
  return [arguments](const Invocation&) { return compare(*arguments); };
}

}  // namespace assay::cli
