#include "profilers/profilers.hpp"

#include "analysis/trace/chrome_writer.hpp"
#include "analysis/trace/commands.hpp"
#include "base/error.hpp"
#include "base/input.hpp"
#include "base/layout.hpp"
#include "base/regex.hpp"
#include "base/text.hpp"
#include "compile/compiler.hpp"
#include "profilers/injection/protocol.hpp"
#include "profilers/vendor_export.hpp"

#include <cmath>

namespace assay::trace {
namespace {

// rocprofv3's window must have an end.
constexpr double endless_seconds = 30 * 24 * 3600;

constexpr double probe_seconds = 20;

fs::path require_rocprof() {
  if (const auto found = find_rocprof()) {
    return *found;
  }
  throw missing("rocprofv3 was not found; install ROCm 6.3 or later, or set ROCM_PATH");
}

bool rocprof_has(const char* flag) {
  return contains(run_process({require_rocprof(), "--help"}).text, flag);
}

Command followed_by(Command command, const Command& program) {
  command.insert(command.end(), program.begin(), program.end());
  return command;
}

struct Capture {
  Command command;
  std::map<std::string, std::string> variables;
};

Capture capture_with_cupti(const Command& program, const Extent& extent, const fs::path& folder) {
  const std::string library = layout::module("capture-cuda");
  const std::int64_t from_ns = injection::now_ns() + std::llround(extent.delay_seconds * 1e9);
  const std::int64_t until_ns =
      extent.duration_seconds ? from_ns + std::llround(*extent.duration_seconds * 1e9) : INT64_MAX;
  Capture capture{program,
                  {{"CUDA_INJECTION64_PATH", library},
                   {"NVTX_INJECTION64_PATH", library},
                   {injection::folder_variable, fs::absolute(folder)},
                   {injection::from_variable, std::to_string(from_ns)},
                   {injection::until_variable, std::to_string(until_ns)}}};
  if (extent.has_operators) {
    capture.variables[injection::operators_variable] = "1";
  }
  return capture;
}

Capture capture_with_rocprof(const Command& program, const Extent& extent, const fs::path& folder) {
  Command command{require_rocprof(), "--kernel-trace", "--memory-copy-trace", "--hip-runtime-trace",
                  "--marker-trace"};
  if (extent.delay_seconds > 0 || extent.duration_seconds) {
    if (!rocprof_has("--collection-period")) {
      throw missing(
          "--delay and --duration need the rocprofv3 of ROCm 6.4 or later; leave them out, and use "
          "--skip");
    }
    command.insert(
        command.end(),
        {"--collection-period",
         fmt::format("{:.0f}:{:.0f}:1", 1000 * extent.delay_seconds,
                     std::ceil(1000 * extent.duration_seconds.value_or(endless_seconds))),
         "--collection-period-unit", "msec"});
  }
  command.insert(command.end(), {"--output-format", "csv", "-d", fs::absolute(folder), "--"});
  return {followed_by(command, program)};
}

Capture capture_of(Profiler profiler, const Command& program, const Extent& extent,
                   const fs::path& folder) {
  make_folder(folder, "name another with --out");
  return (profiler == Profiler::cupti ? capture_with_cupti : capture_with_rocprof)(program, extent,
                                                                                   folder);
}

struct CallTimes {
  std::int64_t launch_ns = 0;
  std::int64_t call_ns = 0;
};

std::optional<CallTimes> call_times_of(const LimitedRun& probe) {
  CallTimes times;
  if (!full_match(probe.output, R"((\d+) (\d+)\n)", &times.launch_ns, &times.call_ns)) {
    return std::nullopt;
  }
  return times;
}

std::optional<std::string> first_ncu_error(const fs::path& log) {
  Input input(log);
  for (Lines lines(input); lines.next();) {
    if (lines.line().starts_with("==ERROR==")) {
      return std::string(lines.line());
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<fs::path> find_rocprof() {
  const auto on_path = find_program("rocprofv3");
  return on_path ? on_path : find_program(compile::rocm_folder() / "bin/rocprofv3");
}

Profiler choose_profiler(std::optional<Profiler> wanted) {
  // The second is Windows's, under WSL.
  const bool has_nvidia =
      fs::exists("/dev/nvidiactl") || fs::exists("/usr/lib/wsl/lib/libcuda.so.1");
  if (!wanted && !has_nvidia && !find_rocprof()) {
    throw missing(
        "there is no NVIDIA driver here and no rocprofv3, so nothing can be profiled; assay "
        "explain reads files from another machine");
  }
  const Profiler profiler = wanted.value_or(has_nvidia ? Profiler::cupti : Profiler::rocprofv3);
  if (profiler == Profiler::rocprofv3) {
    require_rocprof();
  } else if (!fs::exists(layout::module("capture-cuda"))) {
    throw missing(
        "this build has no CUPTI support; install the CUDA toolkit with CUPTI and build again");
  }
  return profiler;
}

ForegroundRun capture_timeline(Profiler profiler, const Command& program, const Extent& extent,
                               const fs::path& folder) {
  const Capture capture = capture_of(profiler, program, extent, folder);
  return run_in_foreground(capture.command, capture.variables);
}

LimitedRun capture_quietly(Profiler profiler, const Command& program, const fs::path& folder,
                           double seconds) {
  const Capture capture = capture_of(profiler, program, {}, folder);
  return run_limited(capture.command, {}, capture.variables, seconds);
}

void measure_capture_cost(const fs::path& folder) {
  const Command probe{layout::module("capture-cuda").parent_path() / "call-times"};
  if (!fs::exists(probe.front())) {
    return;
  }
  const TemporaryFolder unwanted;
  const auto plain = call_times_of(run_limited(probe, {}, {}, probe_seconds));
  const auto captured =
      call_times_of(capture_quietly(Profiler::cupti, probe, unwanted.path(), probe_seconds));
  if (plain && captured) {
    const std::string cost =
        fmt::format(R"("launch_ns":{},"call_ns":{})",
                    std::max<std::int64_t>(captured->launch_ns - plain->launch_ns, 0),
                    std::max<std::int64_t>(captured->call_ns - plain->call_ns, 0));
    write_file_atomically(folder / "cost.json",
                          fmt::format("{}{}{}", chrome::opening,
                                      chrome::metadata("assay_cost", cost), chrome::closing));
  }
}

CounterRun capture_counters(Profiler profiler, const Command& program,
                            const std::string& architecture, const CountedLaunches& launches,
                            const fs::path& folder, const fs::path& report) {
  make_folder(folder, "name another with --out");
  if (profiler == Profiler::cupti) {
    return run_ncu(launches, architecture, {}, program, folder / "counters.csv", report);
  }
  return run_rocprof(launches.kernels, "2-4", architecture, program, folder);
}

CounterRun run_rocprof(const std::vector<std::string>& kernels, const std::string& launches,
                       const std::string& architecture, const Command& program,
                       const fs::path& folder) {
  if (!find_rocprof() || !rocprof_has("--pmc")) {
    return {"counters need the rocprofv3 of ROCm 6.3 or later; install it, or set ROCM_PATH"};
  }
  CounterRun result;
  for (const Command& command : rocprof_counter_commands(require_rocprof(), architecture, kernels,
                                                         launches, fs::absolute(folder))) {
    const ForegroundRun run = run_in_foreground(followed_by(command, program));
    if (run.was_interrupted) {
      return {.was_interrupted = true};
    }
    if (run.status != 0) {
      result.obstacle = fmt::format(
          "a pass of rocprofv3 {}. Counters need access to /dev/kfd, which the render group gives; "
          "rocprofv3 --list-avail shows those that this GPU has",
          describe_wait_status(run.status));
    }
  }
  return result;
}

CounterRun run_ncu(const CountedLaunches& launches, const std::string& architecture,
                   const Command& options, const Command& program, const fs::path& log,
                   const fs::path& report) {
  const auto ncu = compile::find_nvidia_program("ncu");
  if (!ncu) {
    return {"ncu was not found; install Nsight Compute and put it on PATH"};
  }
  const bool is_by_grid =
      launches.is_by_grid && contains(run_process({*ncu, "--help"}).text, "per-launch-config");
  const Command filter =
      followed_by(ncu_filter(launches.kernels, true, launches.numbers, is_by_grid), options);
  const ForegroundRun run = run_in_foreground(followed_by(
      ncu_counter_command(*ncu, architecture, filter, fs::absolute(log), fs::absolute(report)),
      program));
  const auto error = fs::exists(log) ? first_ncu_error(log) : std::nullopt;
  if (fs::exists(report)) {
    const fs::path whole_report = fs::absolute(report);
    if (!run_process(ncu_raw_command(*ncu, whole_report, fs::absolute(log))).succeeded) {
      return {fmt::format("ncu cannot open its own report, {}", report.string()),
              run.was_interrupted};
    }
    // If this fails, the diagnoses only lack their lines.
    run_process(ncu_source_command(*ncu, whole_report, fs::absolute(source_page_beside(log))));
  }
  if (error && contains(*error, "ERR_NVGPUCTRPERM")) {
    return {
        "the driver keeps counters for administrators. Run as root or with CAP_SYS_ADMIN (in a "
        "container, "
        "--cap-add SYS_ADMIN), or have 'options nvidia NVreg_RestrictProfilingToAdminUsers=0' put "
        "in "
        "/etc/modprobe.d and reboot"};
  }
  if (!run.was_interrupted && (error || run.status != 0)) {
    return {fmt::format("ncu {}{}", describe_wait_status(run.status), error ? ": " + *error : "")};
  }
  return {.was_interrupted = run.was_interrupted};
}

}  // namespace assay::trace
