#include "port/port.hpp"
#include "bench/compile_only.hpp"
#include "bench/provenance.hpp"
#include "bench/worker/worker.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "cli/values.hpp"
#include "port/syntax/parse.hpp"
#include "record/document.hpp"
#include "record/record_file.hpp"
#include "record/stored.hpp"
#include "report/terminal.hpp"
#include "toolchain/compiler.hpp"

#include <re2/re2.h>

namespace assay::cli {
namespace {

struct PortCommand {
  port::PortOptions port;
  std::vector<std::string> paths;
  std::vector<std::string> include_folders;
  std::vector<std::string> macros;
  std::optional<std::string> hypothesis;
  std::optional<std::string> resumed;
  std::optional<std::string> architecture;
  std::optional<std::string> rocm;
  std::optional<std::string> baseline_b;
  std::optional<std::string> optimizer;
  std::optional<double> tolerance;
  std::string device;
  int tries = port::OutsideOptimiser().tries;
  OutputOptions output;
};

port::Target target_of(const std::string& architecture, const std::string& rocm) {
  port::Target target{parse_architecture(architecture)};
  if (!toolchain::is_amd(target.architecture)) {
    throw bad_input("{} is NVIDIA's; port for one of AMD's architectures, such as gfx942",
                    architecture);
  }
  std::string minor;
  if (!RE2::FullMatch(rocm, R"((?i)(?:rocm[- ]?)?([5-9]|1\d)(?:\.(\d{1,2}))?(?:\.[\dx]+)?)",
                      &target.rocm.first, &minor)) {
    throw bad_input("'{}' is not a version of ROCm from 5 on; write it as 7 or 6.4", rocm);
  }
  target.rocm.second = minor.empty() ? 0 : std::stoi(minor);
  return target;
}

std::optional<DeviceInfo> first_gpu(const PortCommand& options) {
  if (options.device == "cpu" || !options.port.verify.runs) {
    return std::nullopt;
  }
  const Machine machine =
      Worker("cpu", Settings{}.time_limit_seconds, console_observer().progress).survey(false);
  if (machine.no_gpu_reason && options.device == "gpu") {
    throw missing("there is no GPU: {}", *machine.no_gpu_reason);
  }
  return machine.no_gpu_reason ? std::nullopt : std::optional(machine.devices.front());
}

void require_empty(const fs::path& folder) {
  std::error_code ignored;
  if (fs::exists(folder, ignored) && (!fs::is_directory(folder) || !fs::is_empty(folder))) {
    throw bad_input(
        "{} already holds files, and nothing was written; name another with --out{}",
        folder.string(),
        fs::exists(folder / "plan.json", ignored) ? ", or go on with it by --resume" : "");
  }
}

ExitStatus status_of(const PortRecord& record) {
  const bool is_left = std::ranges::any_of(
      record.findings, [](const PortFinding& finding) { return finding.breaks && !finding.fixed; });
  if (!record.errors.empty()) {
    return ExitStatus::bad_input;
  }
  const bool is_wrong = record.optimized && record.optimized->worst().status == PortStatus::fail;
  if (is_left || is_wrong || record.ported.worst().status == PortStatus::fail) {
    return ExitStatus::check_failed;
  }
  if (!record.compiler) {
    return ExitStatus::missing;
  }
  return record.ported.worst().status == PortStatus::pass ? ExitStatus::done
                                                          : ExitStatus::check_failed;
}

/// Reads all that can be refused before anything is written.
std::optional<port::ProjectInput> prepare(PortCommand& command, const Invocation& invocation,
                                          PortRecord& record) {
  port::PortOptions& options = command.port;
  if (command.resumed) {
    if (!command.paths.empty() || command.output.out || command.architecture || command.rocm ||
        command.baseline_b) {
      throw bad_input(
          "--resume goes on with a folder as it was ported; leave out PATH, --out, --arch, --rocm "
          "and --baseline-dir");
    }
    command.output.out = *command.resumed;
    record = load_port(*command.resumed);
    options.target = target_of(record.architecture, record.rocm);
    return std::nullopt;
  }
  if (command.paths.empty()) {
    throw bad_input("name a file or a project's folder, as in 'assay port app.cu --out ported'");
  }
  options.target = target_of(command.architecture.value_or(options.target.architecture),
                             command.rocm.value_or("7"));
  options.input.paths.assign(command.paths.begin(), command.paths.end());
  for (const std::string& folder : command.include_folders) {
    extend(options.input.flags, {"-I", folder});
  }
  for (const std::string& macro : command.macros) {
    extend(options.input.flags, {"-D", macro});
  }
  extend(options.input.flags, invocation.passed_through);
  if (command.output.out) {
    require_empty(*command.output.out);
    options.input.output = fs::weakly_canonical(fs::absolute(*command.output.out));
  }
  if (command.baseline_b) {
    options.baseline_b = *command.baseline_b;
    port::find_project({{*command.baseline_b}, options.input.flags, options.input.output});
  }
  port::ProjectInput input = port::find_project(options.input);
  port::require_parser();
  record = {.input = join(command.paths, " "),
            .architecture = options.target.architecture,
            .rocm = fmt::format("{}.{}", options.target.rocm.first, options.target.rocm.second),
            .tolerance = port::default_tolerance};
  return input;
}

ExitStatus run(PortCommand& command, const Invocation& invocation) {
  port::PortOptions& options = command.port;
  PortRecord record;
  const std::optional<port::ProjectInput> input = prepare(command, invocation, record);
  record.hypothesis = command.hypothesis ? command.hypothesis : record.hypothesis;
  options.gpu = first_gpu(command);
  options.verify.tolerance = record.tolerance = command.tolerance.value_or(record.tolerance);
  if (command.optimizer) {
    options.outside = {*command.optimizer, command.tries, record.architecture};
  }
  const Environment earlier =
      std::exchange(record.environment, describe_machine(options.gpu, invocation.typed));
  if (record.timed_on && !options.gpu) {
    record.environment.devices = earlier.devices;
  }
  RecordFile file(command.output.out);
  const fs::path folder = file.path().parent_path();
  options.input.output = fs::canonical(folder);
  const auto checkpoint = [&] { file.save(document_of(record)); };
  record.complete = false;
  checkpoint();
  if (input) {
    port::port(options, *input, console_observer(), checkpoint, record);
  } else {
    port::resume(options, console_observer(), checkpoint, record);
  }
  record.complete = true;
  checkpoint();
  const std::string text = report::port_text(record);
  write_file_atomically(folder / "report.txt", text);
  for (const std::string& error : record.errors) {
    print_message(error);
  }
  print_message(
      fmt::format("the port, its diff, the logs and the record are in {}", folder.string()));
  print_result(command.output.json ? document_of(record) : text);
  return status_of(record);
}

}  // namespace

Action add_port(CLI::App& command) {
  const auto all = std::make_shared<PortCommand>();
  port::PortOptions& options = all->port;
  command.description("Port CUDA to HIP, show that it is right at wave 64, and tune it");
  command
      .add_option("path", all->paths,
                  "A file, several, a project's folder, or its compile_commands.json")
      ->type_name("PATH")
      ->take_all();
  command.add_option("--arch", all->architecture, "The target (default gfx942)")->type_name("GFX");
  command.add_option("--rocm", all->rocm, "The target's ROCm (default 7)")->type_name("VERSION");
  command
      .add_option("--run", options.command,
                  "How to run the program, which {} or the first word stands for")
      ->type_name("COMMAND");
  command.add_flag("!--no-run", options.verify.runs,
                   "Stop after compiling: verifying runs your program");
  add_repeated(command, "-I", all->include_folders, "DIR", "Look for headers here");
  add_repeated(command, "-D", all->macros, "NAME[=VALUE]", "Define a macro");
  add_repeated(command, "--flag", options.input.flags, "FLAG",
               "A library or the standard, as in --flag=-lpng");
  add_choice(
      command, "--translator", names_of<port::Translator>(),
      [all](const std::string& text) { all->port.translator = enum_named<port::Translator>(text); },
      "Default: the first that is installed");
  command.add_option("--baseline-dir", all->baseline_b, "Your own HIP, as Baseline B")
      ->type_name("DIR");
  add_number(command, "--tolerance", all->tolerance, 0.0, 0.1,
             "The relative difference allowed in a float (default 1e-4)")
      ->type_name("X");
  add_number(command, "--time-limit", options.verify.time_limit_seconds, 0.1, max_seconds,
             "For one run of the original (default 60)");
  add_choice(
      command, "--device", {"gpu", "cpu"}, [all](const std::string& text) { all->device = text; },
      "Default: the first GPU, if there is one");
  command.add_flag("!--no-optimize", options.optimises, "Try no changes and time nothing");
  command.add_option("--optimizer", all->optimizer, "A program that proposes rewrites")
      ->type_name("COMMAND");
  add_number(command, "--tries", all->tries, 1, 100, "How often to ask it (default 3)");
  add_number(command, "--benchmark", options.rounds, std::size_t{3}, std::size_t{1000},
             "Paired runs for the reported times (default 10)");
  command
      .add_option("--resume", all->resumed,
                  "Verify and optimise an earlier port; it needs no libclang")
      ->type_name("DIR");
  add_hypothesis(command, all->hypothesis);
  add_output_options(command, all->output);
  command.get_option("--out")->description(
      "A new or empty folder (default: a new one in assay-runs)");
  command.footer(
      "Examples:\n  assay port app.cu --arch gfx942 --out port\n"
      "  assay port project/ --run './solver data/mesh.txt 10' --out port\n  assay port --resume "
      "port");
  return [all](const Invocation& invocation) { return run(*all, invocation); };
}

}  // namespace assay::cli
