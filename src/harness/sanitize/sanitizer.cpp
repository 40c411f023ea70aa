#include "harness/sanitize/sanitizer.hpp"

#include "base/collect.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "compile/compiler.hpp"
#include "harness/sanitize/findings.hpp"
#include "harness/worker/replay.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace assay {
namespace {

constexpr const char* sanitizer_program = "compute-sanitizer";
constexpr std::array sanitizer_tools{SanitizerTool::memcheck, SanitizerTool::racecheck,
                                     SanitizerTool::initcheck, SanitizerTool::synccheck};

// Each process holds a context of its own on the GPU.
constexpr std::size_t max_sanitizers_at_once = 8;
constexpr double sanitizer_slowdown = 10;
constexpr std::size_t max_findings_in_a_message = 3;

/// One process: some variants at one shape, under one tool.
struct SanitizerRun {
  SanitizerTool tool;
  Shape dims;
  std::vector<Result*> rows;
  SanitizerLog log;
};

class Sanitizer {
 public:
  Sanitizer(const Case& planned, const DeviceInfo& device, const Settings& settings)
      : planned_(planned), device_(device), settings_(settings) {}

  void execute(std::vector<SanitizerRun>& runs) const {
    for (std::size_t first = 0; first < runs.size(); first += max_sanitizers_at_once) {
      parallel_for_each(
          std::min(max_sanitizers_at_once, runs.size() - first),
          [&](std::size_t index) { runs[first + index].log = log_of(runs[first + index]); });
    }
  }

 private:
  [[nodiscard]] SanitizerLog log_of(const SanitizerRun& run) const {
    const TemporaryFolder folder;
    const fs::path log_file = folder.path() / "log";
    Case replayed{planned_.subject, run.dims, collect<Result>(run.rows, [](const Result* row) {
                    return Result{RowPlan{.variant = row->variant}};
                  })};
    Command command{program_,
                    "--tool",
                    std::string(name_of(run.tool)),
                    "--show-backtrace",
                    "device",
                    "--report-api-errors",
                    "no",
                    "--log-file",
                    log_file};
    if (run.tool == SanitizerTool::memcheck) {
      extend(command, {"--padding", "256"});  // Or a stray access could land in the next buffer.
    }
    if (planned_.subject
            .is_python()) {  // A cached block hides a stray access or an unwritten read.
      command.insert(command.begin(), {"env", "PYTORCH_NO_CUDA_MEMORY_CACHING=1"});
    }
    extend(command, prepare_replay({replayed}, device_.id, settings_, Replay::for_sanitizer,
                                   folder.path() / "replay.json"));
    const LimitedRun ended =
        run_limited(command, {}, {}, sanitizer_slowdown * settings_.time_limit_seconds);
    SanitizerLog log =
        read_sanitizer_log(run.tool, fs::exists(log_file) ? read_file(log_file) : "");
    if (ended.stop) {
      log.obstacle = "it " + *ended.stop;
    } else if (ended.status != 0 && !log.obstacle) {
      log.obstacle = fmt::format("the run {}: {}", describe_wait_status(ended.status),
                                 trim(ended.errors).substr(0, 300));
    }
    return log;
  }

  const Case& planned_;
  const DeviceInfo& device_;
  const Settings& settings_;
  fs::path program_ = compile::find_nvidia_program(sanitizer_program).value();
};

bool is_clean(const SanitizerLog& log) { return log.findings.empty() && !log.obstacle; }

/// All variants share a process, unless one is not right at the small shape.
std::vector<SanitizerRun> first_runs(const Case& planned, std::vector<Result>& rows,
                                     const Settings& settings, const FaultyInputs::RunCase& run) {
  Case small = planned;
  small.dims = planned.sanitizer_dims.value_or(planned.dims);
  small.scrutiny = Scrutiny::glance;
  std::erase_if(small.rows, [&](const Result& row) {
    return std::ranges::find(rows, row.variant, &Result::variant)->status != Status::pass;
  });
  const std::vector<Result> there = small.dims != planned.dims ? run(small, settings) : rows;

  std::map<Shape, std::vector<Result*>> by_shape;
  for (Result& row : rows) {
    if (row.status == Status::pass) {
      const bool works_there =
          std::ranges::find(there, row.variant, &Result::variant)->status == Status::pass;
      by_shape[works_there ? small.dims : planned.dims].push_back(&row);
    }
  }
  std::vector<SanitizerRun> runs;
  for (const auto& [dims, members] : by_shape) {
    for (const SanitizerTool tool : sanitizer_tools) {
      runs.push_back({tool, dims, members});
    }
  }
  return runs;
}

/// The tool does not say which variant launched a kernel, so those of an unclean run go again
/// alone.
std::vector<SanitizerRun> take_apart_unclean(std::vector<SanitizerRun>& runs) {
  std::vector<SanitizerRun> alone;
  std::erase_if(runs, [&](const SanitizerRun& run) {
    if (is_clean(run.log) || run.rows.size() == 1) {
      return false;
    }
    for (Result* const row : run.rows) {
      alone.push_back({run.tool, run.dims, {row}});
    }
    return true;
  });
  return alone;
}

std::string message_of(const SanitizerRun& run, bool of_warnings) {
  std::vector<std::string> texts;
  for (const SanitizerFinding& finding : run.log.findings) {
    if (finding.is_warning == of_warnings && texts.size() < max_findings_in_a_message) {
      texts.push_back(finding.text);
    }
  }
  return fmt::format("{}compute-sanitizer's {}",
                     run.dims.empty() ? "" : "at " + shape_text(run.dims) + ", ",
                     join(texts, "; "));
}

/// A stray access at a shape that nobody asked for counts only if it recurs at the row's own.
bool is_only_at_small_shape(const Sanitizer& sanitizer, const SanitizerRun& run, const Shape& own) {
  if (run.tool == SanitizerTool::racecheck || run.dims == own) {
    return false;
  }
  std::vector<SanitizerRun> again{{run.tool, own, run.rows}};
  sanitizer.execute(again);
  return is_clean(again.front().log);
}

void enter_outcome(const Sanitizer& sanitizer, const SanitizerRun& run, Result& row) {
  const std::vector<SanitizerFinding>& findings = run.log.findings;
  if (findings.empty() && run.log.obstacle) {
    row.note_omitted(name_of(run.tool), "compute-sanitizer could not run it: " + *run.log.obstacle);
    return;
  }
  row.check.value().made.emplace_back(name_of(run.tool));
  const auto error = std::ranges::find(findings, false, &SanitizerFinding::is_warning);
  if (findings.empty() || row.status != Status::pass) {
    return;
  }
  if (error == findings.end()) {
    row.flags.push_back(
        {FlagKind::possible_race,
         message_of(run, true) +
             "; a warp's lanes need not run in step, so put __syncwarp between the two"});
  } else if (is_only_at_small_shape(sanitizer, run, row.dims)) {
    row.flags.push_back(
        {FlagKind::shape_dependent, "it is clean at its own shape, but " + message_of(run, false)});
  } else {
    row.fail({error->cause, message_of(run, false)});
  }
}

}  // namespace

std::optional<std::string> sanitizer_obstacle(const DeviceInfo& device) {
  if (!device.is_nvidia()) {
    return "compute-sanitizer needs an NVIDIA GPU";
  }
  if (!compile::find_nvidia_program(sanitizer_program)) {
    return "compute-sanitizer was not found; it comes with the CUDA toolkit, and must be on PATH";
  }
  return std::nullopt;
}

void sanitize_case(const Case& planned, std::vector<Result>& rows, const DeviceInfo& device,
                   const Settings& settings, const FaultyInputs::RunCase& run) {
  const Sanitizer sanitizer(planned, device, settings);
  std::vector<SanitizerRun> runs = first_runs(planned, rows, settings, run);
  sanitizer.execute(runs);
  std::vector<SanitizerRun> alone = take_apart_unclean(runs);
  sanitizer.execute(alone);
  std::ranges::move(alone, std::back_inserter(runs));
  std::ranges::stable_sort(runs, {}, &SanitizerRun::tool);
  for (const SanitizerRun& ended : runs) {
    for (Result* const row : ended.rows) {
      enter_outcome(sanitizer, ended, *row);
    }
  }
}

void note_unsanitized(std::vector<Result>& rows, const std::string& reason) {
  for (Result& row : rows) {
    for (const SanitizerTool tool : sanitizer_tools) {
      if (row.status == Status::pass) {
        row.note_omitted(name_of(tool), reason);
      }
    }
  }
}

}  // namespace assay
