#include "base/build_info.hpp"
#include "base/guardian.hpp"
#include "base/interrupt.hpp"
#include "bench/plan/dims.hpp"
#include "bench/worker/replay.hpp"
#include "bench/worker/serve.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/manual.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <map>

namespace assay::cli {
namespace {

/// Makes each --dims and its sizes one word. Otherwise the parser would take a negative size for a
/// flag, and the next problem's name for a size.
Command join_dims(const Command& words) {
  Command joined;
  for (const std::string& word : words) {
    if (!joined.empty() && joined.back() == "--dims" &&
        (looks_like_dims(word) || !word.starts_with('-'))) {
      joined.back() += "=" + word;
    } else if (!joined.empty() && joined.back().starts_with("--dims=") && looks_like_dims(word)) {
      joined.back() += " " + word;
    } else if (word == "--slurm=") {  // The parser would take the next word for its value.
      extend(joined, {"--slurm", ""});
    } else {
      joined.push_back(word);
    }
  }
  return joined;
}

ExitStatus run(const Command& typed) {
  CLI::App app(
      "Assay checks GPU kernels, times them against a named baseline, and names their bottlenecks.",
      "assay");
  app.set_version_flag("--version", std::string("assay ") + build_info::version);
  app.require_subcommand(0, 1);
  app.option_defaults()->take_last();
  std::map<const CLI::App*, Action> actions;
  for (const auto& [name, add] : {std::pair{"bench", &add_bench},
                                  {"check", &add_check},
                                  {"run", &add_run},
                                  {"port", &add_port},
                                  {"versus", &add_versus},
                                  {"profile", &add_profile},
                                  {"explain", &add_explain},
                                  {"amdahl", &add_amdahl},
                                  {"report", &add_report},
                                  {"compare", &add_compare},
                                  {"bundle", &add_bundle},
                                  {"verify", &add_verify},
                                  {"redact", &add_redact},
                                  {"calibrate", &add_calibrate},
                                  {"device", &add_device},
                                  {"ceilings", &add_ceilings},
                                  {"spec", &add_spec},
                                  {"doctor", &add_doctor}}) {
    CLI::App* command = app.add_subcommand(name);
    actions[command] = add(*command);
  }

  if (typed.size() > 1 && (typed[1] == manual_command || typed[1] == complete_command)) {
    print_result(typed[1] == manual_command ? manual_page(app)
                                            : completions(app, {typed.begin() + 2, typed.end()}));
    return ExitStatus::done;
  }
  app.footer("Examples:\n  assay bench\n  assay port --help");

  const auto separator = std::ranges::find(typed, "--");
  Command words = join_dims({typed.begin() + 1, separator});
  std::ranges::reverse(words);  // As CLI11 takes them.
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitStatus::done;
  } catch (const CLI::ParseError& error) {
    throw bad_input("{}; --help shows the usage", error.what());
  }
  if (app.get_subcommands().empty()) {
    throw bad_input("name a command, as in 'assay bench'; --help lists them");
  }
  const Command passed_through(separator == typed.end() ? separator : separator + 1, typed.end());
  return actions.at(app.get_subcommands().front())({typed, passed_through});
}

}  // namespace
}  // namespace assay::cli

int main(int argc, char** argv) {
  try {
    const assay::Command typed(argv, argv + argc);
    if (argc == 2 && typed[1] == assay::worker_command) {
      assay::serve_as_worker();
    }
    if (argc == 3 && typed[1] == assay::replay_command) {
      assay::serve_replay(typed[2]);
      return 0;
    }
    assay::guardian::start();
    assay::handle_signals();
    const assay::ExitStatus status = assay::cli::run(typed);
    assay::throw_if_interrupted();
    return static_cast<int>(status);
  } catch (const std::exception& exception) {
    const assay::Error error = assay::error_from(exception);
    assay::cli::print_message(error.what());
    return static_cast<int>(error.status());
  }
}
