#include "port/port.hpp"

#include "base/text.hpp"
#include "port/repairs.hpp"
#include "port/source/folders.hpp"
#include "port/syntax/parse.hpp"
#include "port/translate/names.hpp"
#include "port/tuning_stage.hpp"
#include "port/verify/command.hpp"

#include <re2/re2.h>

namespace assay::port {
namespace {

void copy_input(const ProjectInput& input, const fs::path& folder) {
  for (const std::string& file : input.other_files) {
    copy_to(input.root / file, folder / file);
  }
  write_files(folder, input.sources);
  make_folder(folder / input.project.folder, "name another with --out");
}

/// Each of a team's programs stands for ours of the same name; a sole one, for our sole one.
Project adopt_baseline_b(const PortOptions& options, const Project& ours, PortRecord& record) {
  ProjectInput input =
      find_project({{options.baseline_b.value()}, options.input.flags, options.input.output});
  copy_input(input, options.input.output / baseline_b_folder);
  std::vector<Program>& programs = input.project.programs;
  if (programs.size() == 1 && ours.programs.size() == 1) {
    programs.front().name = ours.programs.front().name;
  }
  std::erase_if(programs, [&](const Program& program) {
    return std::ranges::count(ours.programs, program.name, &Program::name) == 0;
  });
  if (programs.empty()) {
    throw bad_input(
        "{} has no program with the name of one that is ported; name its own file or folder",
        options.baseline_b.value().string());
  }
  std::ranges::copy(input.notices, std::back_inserter(record.notices));
  return input.project;
}

void port_build_files(const ProjectInput& input, const Target& target, const fs::path& folder,
                      PortRecord& record) {
  for (const std::string& file : input.other_files) {
    const bool is_makefile = lower_case(fs::path(file).filename().string()).ends_with("makefile");
    if (!is_cmake_file(file) && !is_makefile) {
      continue;
    }
    const std::string text = read_file(input.root / file);
    const std::string translated = is_makefile ? text : translate_cmake(text, target.architecture);
    const auto first = is_makefile ? text.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                        lower_case(text).find("nvcc"), text.size()))
                                   : std::ranges::mismatch(text, translated).in1;
    const auto line = static_cast<unsigned>(std::count(text.begin(), first, '\n') + 1);
    if (is_makefile && first != text.end()) {
      record.findings.push_back(
          {file, line, "makefile", false, false,
           "It calls nvcc, and Assay does not translate makefiles.",
           "Call hipcc instead. The logs hold the commands that Assay compiled with."});
    } else if (translated != text) {
      write_file_atomically(folder / file, translated);
      record.findings.push_back({file, line, "cmake", true, true,
                                 "It builds with CMake's CUDA language.",
                                 "Use the HIP language and CMAKE_HIP_ARCHITECTURES."});
    }
  }
}

void note_toolchain(const Target& target, PortRecord& record) {
  try {
    const auto [major, minor] = amd_toolchain().hip_version;
    record.compiler = amd_toolchain().compiler;
    if (major < 7 && target.has_sync_builtins()) {
      record.notices.push_back(
          fmt::format("the installed headers are HIP {}.{}'s, so Assay supplied the _sync calls "
                      "with ROCm 7's rules for the compile check",
                      major, minor));
    }
  } catch (const Error& error) {
    record.notices.push_back(fmt::format("nothing was compiled for {} on this machine: {}",
                                         target.architecture, error.what()));
  }
}

/// The lane model has AMD's rules only at wave 64. The port is made for either size.
Checked check_baseline(Verifier& verifier, const Version& version, const Program& program,
                       const Target& target, const std::string& label, Latitude latitude,
                       const ProgramCheck* earlier = nullptr) {
  Checked checked = verifier.check(version, program, label, latitude, earlier);
  ProgramCheck& check = checked.check;
  if (!target.has_wave_64() && check.status == PortStatus::fail && check.ran_on &&
      (!verifier.gpu() || check.ran_on != verifier.gpu()->name)) {
    check.status = PortStatus::unverified;
    check.reason = fmt::format(
        "{} has waves of 32, which the lane model cannot run by AMD's rules. At wave 64, {}",
        target.architecture, check.reason.value_or(""));
    checked.faults.clear();
  }
  return checked;
}

void check_baseline_b(const Plan& plan, const PortOptions& options, Verifier& verifier,
                      PortRecord& record) {
  if (!plan.baseline_b) {
    return;
  }
  const Version version(options.input.output / baseline_b_folder, *plan.baseline_b);
  const PortVersion earlier = record.baseline_b.value_or(PortVersion());
  PortVersion& checks = record.baseline_b.emplace();
  for (const Program& program : plan.baseline_b->programs) {
    const auto before = std::ranges::find(earlier.programs, program.name, &ProgramCheck::program);
    checks.programs.push_back(check_baseline(verifier, version, program, options.target,
                                             baseline_b_folder, Latitude::buffers,
                                             before != earlier.programs.end() ? &*before : nullptr)
                                  .check);
  }
}

void plan_for_tuning(Plan& plan, const fs::path& out, const PortRecord& record) {
  const Version ported(out / ported_folder, plan.project);
  if (record.ported.worst().status != PortStatus::fail || plan.project.programs.size() > 1) {
    plan.tunings = plan_tunings(ported.folder, plan.project, ported.sources);
    for (const Program& program : plan.project.programs) {
      plan.tuned_sha256[program.name] = ported.sha256_of(program);
    }
  }
}

/// Host code is not parsed, so only its compiler can tell.
void note_missing_header(const Checked& checked, PortRecord& record) {
  for (const CompileError& error : checked.errors) {
    if (std::string header;
        RE2::FullMatch(error.text, "(.*): No such file or directory", &header) &&
        !error.file.empty() && !looks_like_cuda_header(header)) {
      record.errors.push_back(
          fmt::format("{}:{}: the header {} was not found; name its folder with -I", error.file,
                      error.line, header));
    }
  }
}

template <class Check>
std::vector<Checked> check_all(const Project& project, const Repairs& repairs, PortVersion& version,
                               const Check& check) {
  std::vector<Checked> checks;
  for (std::size_t index = 0; index < project.programs.size(); ++index) {
    const Program& program = project.programs[index];
    const std::vector<std::string>& errors = repairs.errors_of(index);
    checks.push_back(
        errors.empty()
            ? check(program)
            : Checked{{.program = program.name, .reason = errors.front(), .builds = false}});
    version.programs.push_back(checks.back().check);
  }
  return checks;
}

void repair_and_verify(const PortOptions& options, const Files& original, const Files& translated,
                       Plan& plan, std::optional<Verifier>& verifier, const Observer& observer,
                       PortRecord& record) {
  const fs::path& out = options.input.output;
  const Sources sources = read_sources(translated);
  observer.progress("reading the source");
  Repairs repairs(plan.project, original, translated, sources,
                  find_hazards(fs::canonical(out / baseline_folder), plan.project, sources,
                               options.target, record.errors));
  VerifyOptions verify = options.verify;
  verify.command = plan.command;
  verifier.emplace(out, plan.project, options.target, verify, options.gpu, observer);
  const auto written = [&](const char* name, const Files& files) {
    write_files(out / name, files);
    return Version(out / name, plan.project);
  };
  const auto compiler_of = [&](std::size_t index, const char* label) {
    return [&, index, label](const Files& files) {
      if (!repairs.errors_of(index).empty()) {
        return std::vector<CompileError>();
      }
      const TemporaryFolder trial;
      write_files(trial.path(), files);
      return verifier
          ->compile(Version(trial.path(), plan.project), plan.project.programs[index], label)
          .errors;
    };
  };
  for (std::size_t index = 0; index < plan.project.programs.size(); ++index) {
    const Program& program = plan.project.programs[index];
    repairs.make_baseline_compile(index, compiler_of(index, baseline_folder));
    if (repairs.follows_wave_size(index)) {
      plan.follow_wave_size.insert(program.name);
    }
  }
  const Version baseline = written(baseline_folder, repairs.baseline());
  record.baseline.edits = repairs.baseline_edits();
  repairs.learn_from_baseline(
      check_all(plan.project, repairs, record.baseline, [&](const Program& program) {
        return check_baseline(*verifier, baseline, program, options.target, baseline_folder,
                              plan.latitude_of(program));
      }));
  for (std::size_t index = 0; index < plan.project.programs.size(); ++index) {
    repairs.make_port_compile(index, compiler_of(index, ported_folder));
  }
  const Version ported = written(ported_folder, repairs.ported());
  repairs.learn_from_port(
      check_all(plan.project, repairs, record.ported, [&](const Program& program) {
        Checked checked = verifier->check(ported, program, ported_folder);
        note_missing_header(checked, record);
        return checked;
      }));
  record.findings = repairs.findings();
}

}  // namespace

void port(const PortOptions& options, const ProjectInput& input, const Observer& observer,
          const Checkpoint& checkpoint, PortRecord& record) {
  const fs::path& out = options.input.output;
  record.errors = input.errors;
  record.notices = input.notices;
  Plan plan{.project = input.project};
  if (options.baseline_b) {
    plan.baseline_b = adopt_baseline_b(options, plan.project, record);
  }
  for (const char* name : {original_folder, baseline_folder, ported_folder}) {
    copy_input(input, out / name);
  }
  plan.command =
      gather_data(options.command.value_or(""),
                  (input.root / plan.project.folder / "").lexically_normal().parent_path(),
                  out / original_folder / plan.project.folder, out / data_folder);
  observer.progress("translating");
  const Translation translation =
      translate(input.sources, plan.project, out / original_folder, options.translator);
  write_files(out / baseline_folder, translation.files);
  record.translator = translation.translator;
  record.unmapped = translation.unmapped;
  std::ranges::copy(translation.notices, std::back_inserter(record.notices));
  note_toolchain(options.target, record);

  std::optional<Verifier> verifier;
  repair_and_verify(options, input.sources, translation.files, plan, verifier, observer, record);
  port_build_files(input, options.target, out / ported_folder, record);
  write_diff(out, baseline_folder, ported_folder);
  check_baseline_b(plan, options, verifier.value(), record);
  plan_for_tuning(plan, out, record);
  save_plan(plan, out);
  checkpoint();
  optimise_port(options, plan, verifier.value(), observer, record);
}

void resume(const PortOptions& options, const Observer& observer, const Checkpoint& checkpoint,
            PortRecord& record) {
  const fs::path& out = options.input.output;
  Plan plan = load_plan(out);
  const std::vector<Program>& programs = plan.project.programs;
  if (record.baseline.programs.size() != programs.size() ||
      record.ported.programs.size() != programs.size()) {
    throw bad_input("the port in {} did not finish; port again into another folder", out.string());
  }
  const std::vector<std::string> earlier_notices = std::exchange(record.notices, {});
  note_toolchain(options.target, record);
  if (options.command) {
    plan.command = gather_data(*options.command, fs::current_path(),
                               out / original_folder / plan.project.folder, out / data_folder);
  }
  VerifyOptions verify = options.verify;
  verify.command = plan.command;
  Verifier verifier(out, plan.project, options.target, verify, options.gpu, observer);
  const Version baseline(out / baseline_folder, plan.project);
  const Version ported(out / ported_folder, plan.project);
  bool is_edited = false;
  for (std::size_t index = 0; index < programs.size(); ++index) {
    const Program& program = programs[index];
    ProgramCheck& of_baseline = record.baseline.programs[index];
    ProgramCheck& of_port = record.ported.programs[index];
    const bool is_changed = ported.sha256_of(program) != of_port.sha256;
    of_baseline = check_baseline(verifier, baseline, program, options.target, baseline_folder,
                                 plan.latitude_of(program), &of_baseline)
                      .check;
    of_port = verifier.check(ported, program, ported_folder, Latitude::none, &of_port).check;
    is_edited |= is_changed;
    const std::set<std::string> files = files_of(program, ported.sources);
    for (PortFinding& finding : record.findings) {
      if (is_changed && of_port.status == PortStatus::pass && finding.breaks && !finding.fixed &&
          files.contains(finding.file)) {
        finding.fixed = true;
        finding.repair = "The port was edited by hand, and now passes.";
      }
    }
  }
  check_baseline_b(plan, options, verifier, record);
  if (is_edited) {
    write_diff(out, baseline_folder, ported_folder);
    try {
      require_parser();
      plan_for_tuning(plan, out, record);
    } catch (const Error& error) {
      record.notices.push_back(fmt::format(
          "the port was edited, so the planned tunings no longer fit it: {}", error.what()));
    }
  }
  save_plan(plan, out);
  checkpoint();
  // With no GPU, what was measured elsewhere stands, and can now be compiled for the target.
  if (record.optimized && !is_edited && (!options.gpu || !options.optimises)) {
    std::ranges::copy_if(earlier_notices, std::back_inserter(record.notices),
                         [](const std::string& notice) { return notice == times_are_nvidias; });
    const Version optimized(out / optimized_folder, plan.project);
    record.optimized->programs.resize(programs.size());
    for (std::size_t index = 0; index < programs.size(); ++index) {
      ProgramCheck& check = record.optimized->programs[index];
      const std::string timed = check.sha256;
      check = verifier.check(optimized, programs[index], optimized_folder, Latitude::none, &check)
                  .check;
      if (check.sha256 != timed) {
        std::erase_if(record.results,
                      [&](const KernelTimes& row) { return row.program == check.program; });
        std::erase_if(record.results_b,
                      [&](const KernelTimes& row) { return row.program == check.program; });
      }
    }
  } else {
    record.optimized.reset();
    optimise_port(options, plan, verifier, observer, record);
  }
}

}  // namespace assay::port
