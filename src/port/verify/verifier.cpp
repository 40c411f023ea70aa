#include "port/verify/verifier.hpp"

#include "base/outputs.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "journal/protocol.hpp"
#include "lanes/gpu_model.hpp"
#include "port/source/folders.hpp"
#include "port/translate/names.hpp"
#include "port/verify/command.hpp"
#include "port/verify/device_labels.hpp"

#include <re2/re2.h>
#include <sys/wait.h>

namespace assay::port {
namespace {

// A port may take so many times as long as its original before it is taken to hang.
constexpr double slowdown_allowed = 4;

std::string lanes_name(int wave_size) {
  return fmt::format("the lane model at wave {}", wave_size);
}

/// The lane model says that it is the GPU that it will be compared with, or else the same one at
/// either wave size.
std::string identity_of(const std::optional<DeviceInfo>& gpu) {
  int major = 9;
  int minor = 0;
  if (gpu) {
    RE2::PartialMatch(gpu->architecture,
                      gpu->is_nvidia() ? R"(^sm_(\d+)(\d))" : R"(^gfx(\d+)(\d)\w\b)", &major,
                      &minor);
  }
  return fmt::format("{} {} {} {}", gpu ? gpu->multiprocessors : lanes::GpuModel::multiprocessors,
                     major, minor, gpu ? gpu->name : "Assay lane model");
}

std::string uncompared_note(const Journal& original, const BufferComparison& buffers) {
  return fmt::format(
      "only its output and exit status were compared{}: {}",
      original.has_several_launchers ? ", since its host threads launch in no fixed order" : "",
      buffers.difference);
}

}  // namespace

std::string hip_device_name(const DeviceInfo& gpu) {
  return gpu.is_nvidia() ? gpu.name + " (through HIP's NVIDIA platform)" : gpu.name;
}

Verifier::Verifier(const fs::path& out, const Project& project, Platform target,
                   VerifyOptions options, std::optional<DeviceInfo> gpu, Observer observer)
    : out_(fs::absolute(out)),
      project_(project),
      target_(std::move(target)),
      options_(std::move(options)),
      gpu_(std::move(gpu)),
      observer_(std::move(observer)),
      original_(out / original_folder, project, false) {
  make_folder(scratch_.path() / "contents", "set TMPDIR to another");
}

bool Verifier::is_gpu_the_target() const {
  return gpu_ && split(gpu_->architecture, ":").at(0) == split(target_.architecture, ":").at(0);
}

void Verifier::keep_log(const std::string& name, const std::string& text) const {
  write_files(out_ / logs_folder, {{name + ".log", text}});
}

Build Verifier::compile(const Version& version, const Program& program, const std::string& label) {
  try {
    amd_toolchain();
  } catch (const Error& error) {
    return {.lack = error.what()};
  }
  observer_.progress(
      fmt::format("{}: compiling {} for {}", label, program.name, target_.architecture));
  const std::string key = version.sha256_of(program);
  if (!builds_.contains(key)) {
    builds_[key] = build_for_amd(version, program, target_, scratch_.path() / key);
  }
  const Build& build = builds_.at(key);
  keep_log(fmt::format("{}.{}.{}", program.name, label, target_.architecture), build.log);
  return build;
}

Command Verifier::stage(const Program& program, const fs::path& binary,
                        const fs::path& folder) const {
  fs::remove_all(folder);
  copy_folder(original_.folder, folder / "work");
  if (fs::exists(out_ / data_folder)) {
    copy_folder(out_ / data_folder, folder / data_folder);
  }
  const fs::path working = (folder / "work" / project_.folder).lexically_normal();
  const std::string name = program.name + (fs::is_directory(working / program.name) ? ".out" : "");
  copy_to(binary, working / name);
  return {"env",
          "-C",
          working,
          fmt::format("{}={}", data_variable, (folder / data_folder).string()),
          "sh",
          "-c",
          command_for(options_.command, name, working, project_)};
}

Verifier::Run Verifier::run(const Program& program, const fs::path& binary,
                            const std::string& label, double seconds, bool is_reversed) {
  observer_.progress(fmt::format("{}: running {}", label, program.name));
  const fs::path journal_path = scratch_.path() / "journal";
  write_file_atomically(journal_path, "");
  std::map<std::string, std::string> variables{
      {journal::path_variable, journal_path},
      {journal::contents_variable, scratch_.path() / "contents"},
      {journal::identity_variable, identity_of(gpu_)},
      {journal::shared_variable, std::to_string(target_.shared_bytes())}};
  if (is_reversed) {
    variables[journal::reverse_variable] = "1";
  }
  const Command command = stage(program, binary, scratch_.path() / "run");
  const Stopwatch running;
  Run run{run_limited(command, {}, variables, seconds)};
  run.seconds = running.elapsed_seconds();
  run.journal = parse_journal(read_file(journal_path));
  constexpr std::size_t kept_bytes = 1 << 20;
  keep_log(fmt::format("{}.{}.run", program.name, label),
           fmt::format("$ {}\n{}{}It {}. The times that it printed are not real.\n", command.back(),
                       run.process.output.substr(0, kept_bytes),
                       run.process.errors.substr(0, kept_bytes),
                       run.process.stop.value_or(describe_wait_status(run.process.status))));
  return run;
}

Verifier::Reference& Verifier::reference(const Program& program, bool is_on_gpu) {
  const auto [entry, is_new] = references_.try_emplace({program.name, is_on_gpu});
  Reference& original = entry->second;
  if (!is_new) {
    return original;
  }
  const std::string label = is_on_gpu ? "original-gpu" : "original";
  original.ran_on = is_on_gpu ? gpu_.value().name : lanes_name(32);
  original.binary = scratch_.path() / fmt::format("original-{}", references_.size());
  observer_.progress(fmt::format("{}: compiling {}", label, program.name));
  const Build build =
      is_on_gpu ? build_for_nvidia(original_, program, gpu_.value().architecture, original.binary)
                : build_for_lanes(original_, program, 32, original.binary);
  if (!build.is_built) {
    keep_log(fmt::format("{}.{}.build", program.name, label), build.log);
    original.obstacle = build.failure();
    return original;
  }
  Run first = run(program, original.binary, label, options_.time_limit_seconds);
  const auto crash = crash_of(first.process);
  if (const JournalFault* const fault = fatal_fault_of(first.journal)) {
    original.obstacle = text_of(*fault);
    original.is_faulty =
        fault->kind != lanes::FaultKind::refusal && fault->kind != lanes::FaultKind::bad_mask;
  } else if (first.process.stop || crash) {
    original.obstacle =
        first.process.stop
            ? fmt::format(
                  "it {}; if it does not hang, give it less work with --run or raise --time-limit",
                  *first.process.stop)
            : fmt::format("it {}{}", crash.value_or(""), last_words_of(first.process));
    original.is_faulty = true;
  } else {
    original.run = std::move(first);
  }
  return original;
}

Verifier::Reference& Verifier::best_reference(const Program& program) {
  Reference& in_lanes = reference(program, false);
  if (in_lanes.run || in_lanes.is_faulty || !gpu_ || !gpu_->is_nvidia()) {
    return in_lanes;
  }
  Reference& on_gpu = reference(program, true);
  return on_gpu.run ? on_gpu : in_lanes;
}

void Verifier::compare(const Program& program, Reference& original, const Run& found,
                       Latitude latitude, ProgramCheck& check) {
  const Run& expected = original.run.value();
  BufferComparison buffers;
  std::optional<std::string> printed;
  const auto compare_once = [&] {
    buffers = compare_buffers(expected.journal, original.again ? &original.again->journal : nullptr,
                              found.journal, scratch_.path() / "contents", options_.tolerance);
    std::vector<std::string> outputs{expected.process.output};
    if (original.again) {
      outputs.push_back(original.again->process.output);
    }
    const double tolerance =
        buffers.is_exact && !buffers.kernel && check.ran_on == lanes_name(64) &&
                original.ran_on == lanes_name(32) && buffers.compared_launches > 0
            ? 0
            : options_.tolerance;
    printed = output_difference(
        outputs, found.process.output,
        {.tolerance = tolerance,
         .floor = tolerance,
         .device_labels = device_labels(original_.sources),
         .rename = [](const std::string& word) { return hip_name_of(word).value_or(word); }});
  };
  compare_once();
  if ((buffers.kernel || printed) && !original.again) {
    original.again = run(program, original.binary, "original-again",
                         slowdown_allowed * options_.time_limit_seconds, true);
    compare_once();
  }
  check.compared_launches = buffers.compared_launches;
  check.notes.insert(check.notes.end(), buffers.notes.begin(), buffers.notes.end());
  const bool has_same_status = found.process.status == expected.process.status;
  if (buffers.kernel && (latitude == Latitude::none || printed || !has_same_status)) {
    check.first_differing_kernel = buffers.kernel;
    settle(check, PortStatus::fail, buffers.difference);
  } else if (!has_same_status) {
    settle(
        check, PortStatus::fail,
        fmt::format("it {}{}, where the original {}", describe_wait_status(found.process.status),
                    last_words_of(found.process), describe_wait_status(expected.process.status)));
  } else if (printed) {
    settle(check, PortStatus::fail, *printed);
  } else if (prints_failure(expected.process) && check.launches > 0) {
    settle(check, PortStatus::unverified,
           fmt::format("it agrees with the original, but that fails its own check in {}{}",
                       original.ran_on, last_words_of(expected.process)));
  } else if (buffers.kernel ||
             (check.compared_launches == 0 && !only_prints(expected.journal, expected.process))) {
    judge_alone(found.process, check);
    if (buffers.kernel) {
      check.notes.push_back(uncompared_note(expected.journal, buffers));
    }
  } else {
    check.status = PortStatus::pass;
    if (found.process.status != 0) {
      check.notes.push_back(fmt::format("like the original, it {}{}",
                                        describe_wait_status(found.process.status),
                                        last_words_of(found.process)));
    }
  }
}

void Verifier::judge(const Program& program, Reference& original, const fs::path& binary,
                     const std::string& label, Latitude latitude, Checked& checked) {
  ProgramCheck& check = checked.check;
  const Run found = run(program, binary, label,
                        std::max(options_.time_limit_seconds,
                                 original.run ? slowdown_allowed * original.run->seconds : 0));
  check.launches = found.journal.launches.size();
  check.exit_status = WIFEXITED(found.process.status)
                          ? std::optional(WEXITSTATUS(found.process.status))
                          : std::nullopt;
  for (const JournalLaunch& launch : found.journal.launches) {
    checked.launched.insert(launch.kernel);
  }
  sort_faults(found.journal.faults,
              original.run ? original.run->journal.faults : std::vector<JournalFault>(),
              original.run && original.ran_on == lanes_name(32), checked);
  if (original.run) {
    check.original_ran_on = original.ran_on;
  } else {
    check.notes.push_back("the original could not be run: " + original.obstacle);
  }
  if (!checked.faults.empty()) {
    const JournalFault& fault = checked.faults.front();
    const bool is_refused = fault.kind == lanes::FaultKind::refusal;
    settle(check, is_refused ? PortStatus::unverified : PortStatus::fail, text_of(fault));
    check.first_differing_kernel = is_refused ? std::nullopt : std::optional(fault.kernel);
  } else if (const auto end = found.process.stop ? found.process.stop : crash_of(found.process)) {
    settle(check, original.run ? PortStatus::fail : PortStatus::unverified,
           fmt::format("it {}{}", *end, last_words_of(found.process)));
  } else if (original.run) {
    compare(program, original, found,
            original.run->journal.has_several_launchers ? Latitude::buffers : latitude, check);
  } else {
    judge_alone(found.process, check);
  }
}

Checked Verifier::check(const Version& version, const Program& program, const std::string& label,
                        Latitude latitude, const ProgramCheck* earlier) {
  Checked checked{{.program = program.name, .sha256 = version.sha256_of(program)}};
  ProgramCheck& check = checked.check;
  const Build build = compile(version, program, label);
  const std::string key =
      fmt::format("{} {} {}", check.sha256, program.name, static_cast<int>(latitude));
  if (checked_.contains(key)) {
    return checked_.at(key);
  }
  const bool has_compiler = !build.log.empty();
  const bool stands = !has_compiler && earlier != nullptr && earlier->sha256 == check.sha256 &&
                      earlier->builds.has_value();
  check.builds = build.lack ? std::nullopt : std::optional(build.is_built);
  check.kernels = build.kernels;
  checked.errors = build.lack ? std::vector<CompileError>() : build.errors;
  if (stands) {
    check.builds = earlier->builds;
    check.kernels = earlier->kernels;
  }
  const fs::path binary = scratch_.path() / (is_gpu_the_target() ? check.sha256 : "for-lanes");
  if (check.builds == false) {
    settle(check, PortStatus::fail,
           stands ? earlier->reason.value_or("")
                  : fmt::format("it does not build for {}: {}", target_.architecture,
                                build.failure()));
  } else if (!options_.runs || !program.has_main || (has_compiler && build.lack)) {
    check.reason =
        build.lack.value_or(options_.runs ? "it has no main function to run" : "it was not run");
  } else if (Reference& original = best_reference(program); original.is_faulty) {
    check.reason =
        fmt::format("the original cannot be run in {}: {}", original.ran_on, original.obstacle);
  } else if (const Build modelled =
                 is_gpu_the_target() ? build : build_for_lanes(version, program, 64, binary);
             !modelled.is_built) {
    keep_log(fmt::format("{}.{}.lanes", program.name, label), modelled.log);
    check.reason =
        modelled.lack.value_or("the lane model cannot compile it: " + modelled.failure());
  } else {
    check.ran_on = is_gpu_the_target() ? gpu_.value().name : lanes_name(64);
    judge(program, original, binary, label, latitude, checked);
    if (check.status == PortStatus::pass && !check.builds) {
      settle(check, PortStatus::unverified,
             fmt::format("it is right at wave 64, but was not compiled for {}: {}",
                         target_.architecture, build.failure()));
    }
  }
  return checked_[key] = checked;
}

Checked Verifier::check_on_gpu(const Version& version, const Program& program,
                               const std::string& label, const fs::path& binary,
                               Latitude latitude) {
  const DeviceInfo& device = gpu_.value();
  Checked checked{{.program = program.name,
                   .sha256 = version.sha256_of(program),
                   .ran_on = hip_device_name(device)}};
  observer_.progress(
      fmt::format("{}: compiling {} for {}", label, program.name, device.architecture));
  const Build build =
      device.is_nvidia()
          ? build_for_nvidia(version, program, device.architecture, binary)
          : build_for_amd(version, program, {device.architecture, target_.rocm}, binary);
  keep_log(fmt::format("{}.{}.{}", program.name, label, device.architecture), build.log);
  if (!build.is_built) {
    settle(checked.check, PortStatus::fail,
           fmt::format("it does not build for {}: {}", device.architecture, build.failure()));
  } else if (Reference& original = reference(program, device.is_nvidia()); !original.run) {
    checked.check.reason =
        fmt::format("the original cannot be run on {}: {}", original.ran_on, original.obstacle);
  } else {
    judge(program, original, binary, label + "-gpu", latitude, checked);
  }
  return checked;
}

}  // namespace assay::port
