#include "port/verify/verifier.hpp"

#include "base/outputs.hpp"
#include "base/text.hpp"
#include "port/translate/names.hpp"
#include "port/verify/device_labels.hpp"

namespace assay::port {
namespace {

// A port may take so many times as long as its original before it is taken to hang.
constexpr double slowdown_allowed = 4;

/// "gfx942" for "gfx942:sramecc+:xnack-".
std::string without_features(const std::string& architecture) {
  return architecture.substr(0, architecture.find(':'));
}

}  // namespace

RunSite hip_site_of(const DeviceInfo& gpu) {
  return {gpu.is_nvidia() ? RunSite::Kind::hip_on_nvidia : RunSite::Kind::gpu, gpu.name};
}

Verifier::Verifier(const fs::path& out, const Project& project, Platform target,
                   VerifyOptions options, std::optional<DeviceInfo> gpu, Observer observer)
    : target_(std::move(target)),
      options_(std::move(options)),
      gpu_(std::move(gpu)),
      observer_(std::move(observer)),
      original_(out / original_folder, project, false),
      runner_(out, project, options_.command, target_, gpu_, observer_) {}

bool Verifier::is_gpu_the_target() const {
  return gpu_ && without_features(gpu_->architecture) == without_features(target_.architecture);
}

Build Verifier::compile(const Version& version, const Program& program, const std::string& label) {
  try {
    amd_toolchain();
  } catch (const Error& error) {
    return {.has_compiler = false, .lack = error.what()};
  }
  observer_.progress(
      fmt::format("{}: compiling {} for {}", label, program.name, target_.architecture));
  const std::string key = version.sha256_of(program);
  if (!builds_.contains(key)) {
    builds_[key] = build_for_amd(version, program, target_, binaries_.path() / key);
  }
  const Build& build = builds_.at(key);
  runner_.keep_log(program, label, target_.architecture, build.log);
  return build;
}

OriginalRuns& Verifier::original_at(const Program& program, const RunSite& site) {
  const auto [entry, is_new] = originals_.try_emplace({program.name, site.kind});
  OriginalRuns& original = entry->second;
  if (!is_new) {
    return original;
  }
  original.site = site;
  original.binary = binaries_.path() / fmt::format("original-{}", originals_.size());
  const std::string label = site.is_lane_model() ? "original" : "original-gpu";
  observer_.progress(fmt::format("{}: compiling {}", label, program.name));
  Build build;
  if (site.is_lane_model()) {
    build = build_for_lanes(original_, program, 32, original.binary);
  } else {
    build = build_for_nvidia(original_, program, gpu_.value().architecture, original.binary);
  }
  if (build.is_built) {
    original.take_first(runner_.run(program, original.binary, label, options_.time_limit_seconds));
  } else {
    runner_.keep_log(program, label, "build", build.log);
    original.obstacle = build.failure();
  }
  return original;
}

OriginalRuns& Verifier::best_original(const Program& program) {
  OriginalRuns& in_lanes = original_at(program, {RunSite::Kind::lanes_32});
  const bool is_beyond_the_model = !in_lanes.run && !in_lanes.is_faulty;
  if (!is_beyond_the_model || !gpu_ || !gpu_->is_nvidia()) {
    return in_lanes;
  }
  OriginalRuns& on_gpu = original_at(program, {RunSite::Kind::gpu, gpu_->name});
  return on_gpu.run ? on_gpu : in_lanes;
}

RunDifferences Verifier::differences_of(const JournalledRun& found, const RunSite& site,
                                        const OriginalRuns& original) const {
  const JournalledRun& expected = original.run.value();
  std::vector<std::string> expected_outputs{expected.process.output};
  const Journal* again = nullptr;
  if (original.again) {
    expected_outputs.push_back(original.again->process.output);
    again = &original.again->journal;
  }
  const BufferComparison buffers = compare_buffers(expected.journal, again, found.journal,
                                                   runner_.contents_folder(), options_.tolerance);

  // In the lane model both have the same host compiler, so equal buffers must print the same.
  const bool share_arithmetic = site.is_lane_model() && original.site.is_lane_model();
  const bool have_equal_buffers =
      buffers.compared_launches > 0 && buffers.is_exact && !buffers.kernel;
  const double tolerance = share_arithmetic && have_equal_buffers ? 0 : options_.tolerance;
  const OutputRules rules{
      .tolerance = tolerance,
      .floor = tolerance,
      .device_labels = device_labels(original_.sources),
      .rename = [](const std::string& word) { return hip_name_of(word).value_or(word); }};
  return {buffers, output_difference(expected_outputs, found.process.output, rules)};
}

void Verifier::run_and_judge(const Program& program, OriginalRuns& original, const fs::path& binary,
                             const std::string& label, Latitude latitude, Checked& checked) {
  double limit_seconds = options_.time_limit_seconds;
  if (original.run) {
    limit_seconds = std::max(limit_seconds, slowdown_allowed * original.run->seconds);
  }
  const JournalledRun found = runner_.run(program, binary, label, limit_seconds);
  if (settle_if_cut_short(found, original, checked)) {
    return;
  }
  ProgramCheck& check = checked.check;
  if (!original.run) {
    judge_alone(found.process, check);
    return;
  }
  RunDifferences differences = differences_of(found, check.ran_on.value(), original);
  if (differences.exist() && !original.again) {
    // A second run shows what varies in the original itself.
    original.again =
        runner_.run(program, original.binary, "original-again",
                    slowdown_allowed * options_.time_limit_seconds, WaveOrder::reversed);
    differences = differences_of(found, check.ran_on.value(), original);
  }
  judge_by_original(found, original, differences, latitude, check);
}

bool Verifier::settle_build(const Build& build, const Program& program, const ProgramCheck* earlier,
                            Checked& checked) const {
  ProgramCheck& check = checked.check;
  const bool earlier_stands = !build.has_compiler && earlier != nullptr &&
                              earlier->sha256 == check.sha256 && earlier->builds.has_value();
  if (earlier_stands) {
    check.builds = earlier->builds;
    check.kernels = earlier->kernels;
    if (check.builds == false) {
      settle(check, PortStatus::fail, earlier->reason.value_or(""));
      return false;
    }
  } else {
    check.kernels = build.kernels;
  }
  if (!build.lack) {
    check.builds = build.is_built;
    checked.errors = build.errors;
    if (!build.is_built) {
      settle(check, PortStatus::fail,
             fmt::format("it does not build for {}: {}", target_.architecture, build.failure()));
      return false;
    }
  }
  // With no compiler at all, the lane model still has something to say.
  const bool needs_uninstalled_part = build.has_compiler && build.lack;
  if (options_.runs && program.has_main && !needs_uninstalled_part) {
    return true;
  }
  check.reason =
      build.lack.value_or(options_.runs ? "it has no main function to run" : "it was not run");
  return false;
}

void Verifier::run_at_wave_64(const Version& version, const Program& program, const Build& build,
                              const std::string& label, Latitude latitude, Checked& checked) {
  ProgramCheck& check = checked.check;
  OriginalRuns& original = best_original(program);
  if (original.is_faulty) {
    check.reason = fmt::format("the original cannot be run in {}: {}", original.site.text(),
                               original.obstacle);
    return;
  }
  RunSite site{RunSite::Kind::lanes_64};
  fs::path binary = binaries_.path() / "for-lanes";
  Build runnable;
  if (is_gpu_the_target()) {
    site = hip_site_of(gpu_.value());
    binary = binaries_.path() / check.sha256;
    runnable = build;
  } else {
    runnable = build_for_lanes(version, program, 64, binary);
  }
  if (!runnable.is_built) {
    runner_.keep_log(program, label, "lanes", runnable.log);
    check.reason =
        runnable.lack.value_or("the lane model cannot compile it: " + runnable.failure());
    return;
  }
  check.ran_on = site;
  run_and_judge(program, original, binary, label, latitude, checked);
  if (check.status == PortStatus::pass && !check.builds.has_value()) {
    settle(check, PortStatus::unverified,
           fmt::format("it is right at wave 64, but was not compiled for {}: {}",
                       target_.architecture, build.failure()));
  }
}

Checked Verifier::check(const Version& version, const Program& program, const std::string& label,
                        Latitude latitude, const ProgramCheck* earlier) {
  Checked checked{{.program = program.name, .sha256 = version.sha256_of(program)}};
  const Build build = compile(version, program, label);  // Each label gets a log of its own.
  const std::tuple key{checked.check.sha256, program.name, latitude};
  if (!checked_.contains(key)) {
    if (settle_build(build, program, earlier, checked)) {
      run_at_wave_64(version, program, build, label, latitude, checked);
    }
    checked_[key] = checked;
  }
  return checked_.at(key);
}

Checked Verifier::check_on_gpu(const Version& version, const Program& program,
                               const std::string& label, const fs::path& binary,
                               Latitude latitude) {
  const DeviceInfo& device = gpu_.value();
  Checked checked{{.program = program.name,
                   .sha256 = version.sha256_of(program),
                   .ran_on = hip_site_of(device)}};
  observer_.progress(
      fmt::format("{}: compiling {} for {}", label, program.name, device.architecture));
  Build build;
  RunSite originals_site{RunSite::Kind::lanes_32};  // An AMD GPU cannot run CUDA.
  if (device.is_nvidia()) {
    build = build_for_nvidia(version, program, device.architecture, binary);
    originals_site = {RunSite::Kind::gpu, device.name};
  } else {
    build = build_for_amd(version, program, {device.architecture, target_.rocm}, binary);
  }
  runner_.keep_log(program, label, device.architecture, build.log);
  if (!build.is_built) {
    settle(checked.check, PortStatus::fail,
           fmt::format("it does not build for {}: {}", device.architecture, build.failure()));
    return checked;
  }
  OriginalRuns& original = original_at(program, originals_site);
  if (original.run) {
    run_and_judge(program, original, binary, label + "-gpu", latitude, checked);
  } else {
    checked.check.reason = fmt::format("the original cannot be run on {}: {}", original.site.text(),
                                       original.obstacle);
  }
  return checked;
}

}  // namespace assay::port
