#include "cli/kernel_runs.hpp"

#include "bench/bench.hpp"
#include "bench/compile_only.hpp"
#include "bench/provenance.hpp"
#include "bench/sanitize/findings.hpp"
#include "cli/values.hpp"
#include "diagnose/profile.hpp"
#include "diagnose/variants.hpp"
#include "evidence/sources.hpp"
#include "record/claim.hpp"
#include "report/page/checklist.hpp"
#include "report/terminal.hpp"

#include <re2/re2.h>
#include <CLI/CLI.hpp>

namespace assay::cli {
namespace {

// Slurm's arrays end there, unless a cluster says otherwise.
constexpr std::size_t usual_most_shards = 1000;

/// Gives each --dims to the target before it, or to the first if it comes before them all.
std::vector<Target> targets_of(const CLI::App& command) {
  const CLI::Option* const names = command.get_option("targets");
  const CLI::Option* const dims = command.get_option("--dims");
  std::vector<Target> targets(1);
  std::size_t names_seen = 0;
  std::size_t dims_seen = 0;
  for (const CLI::Option* option : command.parse_order()) {
    if (option == names) {
      Target& target = names_seen == 0 ? targets.front() : targets.emplace_back();
      target.name = names->results().at(names_seen++);
      if (target.name.empty()) {
        throw bad_input("a problem's name is empty; name one, or none to run them all");
      }
    } else if (option == dims) {
      targets.back().dims.push_back(parse_dims(dims->results().at(dims_seen++)));
    }
  }
  return targets;
}

std::vector<ListedProblem> listing_of(const Plan& plan) {
  std::vector<ListedProblem> problems;
  for (const SubjectPlan& subject : plan.subjects) {
    const std::vector<Result>& rows = subject.cases.front().rows;
    ListedProblem problem{.name = rows.front().problem, .dim_names = rows.front().dim_names};
    std::ranges::transform(subject.cases, std::back_inserter(problem.shapes), &Case::dims);
    for (const Result& row : rows) {
      problem.variants.push_back(
          {row.variant, row.is_baseline, row.precision, row.scope, row.note, row.skip_reason});
    }
    problems.push_back(std::move(problem));
  }
  return problems;
}

ExitStatus report_resources(const BenchOptions& options) {
  const SessionOptions& session = options.run.session;
  const DeviceInfo device =
      options.architecture
          ? DeviceInfo{.architecture = parse_architecture(*options.architecture)}
          : Worker(session.device, session.settings.time_limit_seconds, [](const auto&) {
            }).device();
  if (!options.architecture && !device.is_gpu()) {
    throw bad_input("with no GPU, --compile-only needs an architecture, as in --arch gfx942");
  }
  if (!session.selection.variants.empty()) {
    print_message("--compile-only reports whole files, so --variant does not narrow it");
  }
  ResourceRecord record = compile_only(session.selection.targets, session.compile,
                                       device.architecture, console_observer());
  record.command = shell_text(session.command);
  deliver(options.run.output, document_of(record), report::resources_text(record));
  return ExitStatus::done;
}

void raise_to_publish(SessionOptions& session) {
  Settings& settings = session.settings;
  session.selection.needs_both_shapes = true;
  session.sanitizes_if_it_can = true;
  if (settings.warmup == 0) {
    settings.warmup.reset();
  }
  if (settings.benchmark) {
    settings.benchmark = std::max(*settings.benchmark, report::least_samples);
  }
}

bool lacks_sanitizer_run(const Result& row) {
  const auto is_tool = [](const OmittedCheck& omitted) {
    return enum_named<SanitizerTool>(omitted.name).has_value();
  };
  return row.check && std::ranges::any_of(row.check->not_made, is_tool);
}

ExitStatus status_of(const BenchRecord& record, bool publishes, bool is_strict) {
  // A shard alone has too few shapes.
  if (publishes && !record.shard) {
    const StoredRecord stored = stored_record(Json::parse(document_of(record)), "the record");
    const report::Checklist checklist =
        report::checklist_of(stored, evidence::changed_sources(stored));
    print_message(report::standing_text(checklist));
    if (!checklist.holds()) {
      return ExitStatus::check_failed;
    }
  }
  if (const Tally tally = tally_of(record.results);
      tally.failed > 0 || (is_strict && tally.flagged > 0)) {
    return ExitStatus::check_failed;
  }
  if (record.settings.sanitize && !publishes &&
      std::ranges::any_of(record.results, lacks_sanitizer_run)) {
    throw missing(
        "compute-sanitizer could not check every variant; the lines that open with 'Not checked' "
        "say why");
  }
  return record.complete ? ExitStatus::done : ExitStatus::missing;
}

/// Planning here first also finds a wrong name or a compile error before any shard starts.
std::size_t count_cases(SessionOptions session, const std::string& device) {
  session.device = device;
  session.wave_sizes.clear();
  return std::max<std::size_t>(Session(session, console_observer()).plan().case_count(), 1);
}

std::size_t count_slurm_shards(const BenchOptions& options) try {
  return options.shards ? *options.shards
                        : std::min(count_cases(options.run.session, "cpu"), usual_most_shards);
} catch (const Error& error) {
  throw Error(
      error.status(),
      fmt::format("{}\nIf only the GPU nodes can plan this run, --shards N submits it unplanned",
                  error.what()));
}

ExitStatus run_shards(cluster::Spread spread, const BenchOptions& options) {
  BenchRecord record{.hypothesis = spread.hypothesis,
                     .environment = describe_machine(std::nullopt, {}),
                     .shard = spread.whole};
  run_and_merge(spread, options.run.output, record, report::bench_text);
  if (!record.results.empty() && tally_of(record.results).skipped == record.results.size()) {
    throw missing("nothing was checked or timed: {}", record.results.front().skip_reason);
  }
  return status_of(record, std::ranges::count(spread.arguments, "--publish") > 0,
                   std::ranges::count(spread.arguments, "--strict") > 0);
}

std::optional<cluster::Spread> spread_of(BenchOptions& options, const Invocation& invocation) {
  if (options.spread.resumed) {
    return resumed_spread(options.spread, invocation, options.run.output);
  }
  cluster::Spread spread = new_spread(options.spread, invocation);
  spread.hypothesis = options.hypothesis;
  spread.whole = options.shard;
  if (spread.slurm) {
    spread.count = count_slurm_shards(options);
    return spread;
  }
  spread.devices = several_devices(options.run.session.device);
  if (spread.devices.empty()) {
    return std::nullopt;
  }
  if (options.list || options.compile_only) {
    options.run.session.device = spread.devices.front();
    return std::nullopt;
  }
  spread.count =
      std::min(spread.devices.size(), count_cases(options.run.session, spread.devices.front()));
  spread.devices.resize(spread.count);
  return spread;
}

ExitStatus run(const BenchOptions& options) {
  if (options.compile_only) {
    return report_resources(options);
  }
  Session session(options.run.session, console_observer());
  if (options.asks_for_lanes && session.device().info.is_gpu()) {
    throw bad_input("--wave is for the lane model, which runs on the CPU; add --device cpu");
  }
  if (options.list) {
    const std::vector<ListedProblem> problems = listing_of(session.plan());
    print_result(options.run.output.json ? document_of(problems) : report::listing_text(problems));
    return ExitStatus::done;
  }

  BenchRecord record{.hypothesis = options.hypothesis, .shard = options.shard};
  describe_session(session, record);
  keep_and_print(
      options.run.output, record,
      [&](const auto& on_update, const fs::path& folder) {
        run_bench(session, record, folder, on_update);
        if (options.explain) {
          on_update();
          diagnose::explain_variants(session, folder / diagnose::raw_folder, console_observer(),
                                     record);
        }
      },
      report::bench_text);
  const Tally tally = tally_of(record.results);
  if (const auto& reason = session.plan().nothing_to_run;
      reason && tally.skipped == record.results.size()) {
    throw missing("nothing was checked or timed on {}: {}", record.environment.devices.front().id,
                  record.results.empty() ? *reason : record.results.front().skip_reason);
  }
  return status_of(record, options.publishes, options.is_strict);
}

}  // namespace

void add_shard_options(CLI::App& command, BenchOptions& options) {
  constexpr std::size_t most_shards = 1'000'000;
  add_spread_options(command, options.spread,
                     "Submit the cases as a job array, and merge its shards");
  for (const char* const name : {"--slurm", "--resume"}) {
    command.get_option(name)->excludes("--list");
  }
  add_number(command, "--shards", options.shards, std::size_t{1}, most_shards,
             "The array's size (default: one for each case, up to 1000)")
      ->needs("--slurm");
  const auto choose = [&options](const std::string& text) {
    Shard& shard = options.shard.emplace();
    if (!RE2::FullMatch(text, R"((\d+)/(\d+))", &shard.number, &shard.count) || shard.number < 1 ||
        shard.number > shard.count) {
      throw bad_input("--shard takes K/N, with K from 1 to N, not '{}'", text);
    }
  };
  command
      .add_option_function<std::string>("--shard", choose,
                                        "Run only every Nth case, from the Kth on")
      ->type_name("K/N")
      ->excludes("--slurm", "--resume");
}

void add_kernel_options(CLI::App& command, BenchOptions& options) {
  SessionOptions& session = options.run.session;
  command.add_option("targets", "Built-in problems or kernel files (default: every built-in)")
      ->type_name("PROBLEM|FILE")
      ->expected(0, -1)
      ->allow_extra_args()
      ->take_all();
  command
      .add_option("--dims",
                  "A shape for the problem before it: 4096 1024 512, 1e8, 2^20, 256..8192*2")
      ->type_name("D...")
      ->take_all();
  command.add_flag("-a,--all-shapes", session.selection.all_shapes,
                   "Run each problem's wider list of shapes");
  command.add_option("--problem", session.selection.problem, "Run only this problem of a file")
      ->type_name("NAME");
  add_repeated(command, "--variant", session.selection.variants, "NAME",
               "Run only these and their baselines; may repeat, and takes * and ?");
  command
      .add_option_function<std::string>(
          "-p", [&session](const std::string& folder) { session.compile.project_build = folder; },
          "Take a kernel file's flags from BUILD/compile_commands.json")
      ->type_name("BUILD");
  command.add_flag("--list", options.list,
                   "Show the problems, shapes and variants, and run nothing");
  command.add_flag("--strict", options.is_strict,
                   "Exit with 1 for a flag that concerns correctness, such as value-dependent");
  command.add_flag("--sanitize", session.settings.sanitize,
                   "Also run each variant under compute-sanitizer, at a small shape");
  session.wave_sizes = {32, 64};
  add_choice(
      command, "--wave", {"32", "64", "both", "none"},
      [&options, &session](const std::string& text) {
        options.asks_for_lanes = text != "none";
        session.wave_sizes = {32, 64};
        std::erase_if(session.wave_sizes,
                      [&](int size) { return text != "both" && text != std::to_string(size); });
      },
      "On the CPU, check GPU variants in the lane model at these wave sizes (default both)");
}

Action kernel_run_action(const CLI::App& command, std::shared_ptr<BenchOptions> options) {
  return [options = std::move(options), &command](const Invocation& invocation) {
    options->run.session.selection.targets = targets_of(command);
    options->run.session.compile.flags = invocation.passed_through;
    options->run.session.command = invocation.typed;
    if (options->publishes) {
      raise_to_publish(options->run.session);
    }
    const auto spread = spread_of(*options, invocation);
    return spread ? run_shards(*spread, *options) : run(*options);
  };
}

}  // namespace assay::cli
