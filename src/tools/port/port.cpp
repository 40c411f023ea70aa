#include "tools/port/port.hpp"

#include "base/text.hpp"
#include "port/repairs.hpp"
#include "port/source/folders.hpp"
#include "port/translate/names.hpp"
#include "port/verify/command.hpp"
#include "tools/port/steps.hpp"
#include "tools/port/tuning_stage.hpp"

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

void port_build_files(const ProjectInput& input, const Platform& target, const fs::path& folder,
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

}  // namespace assay::port
