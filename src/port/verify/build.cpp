#include "port/verify/build.hpp"

#include "base/cache_entry.hpp"
#include "base/collect.hpp"
#include "base/layout.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "compile/resources.hpp"
#include "journal/protocol.hpp"
#include "lanes/compile.hpp"
#include "port/translate/names.hpp"

#include <re2/re2.h>

namespace assay::port {
namespace {

using compile::Language;

fs::path detail_header(const char* name) {
  return layout::include_folder() / "assay/detail" / name;
}

bool is_c(const Unit& unit) { return unit.file.ends_with(".c") && !unit.has_device_code; }

/// C++17 is nvcc's default, and the newest that much old code compiles in.
Command flags_of(const Unit& unit) {
  Command flags = unit.flags;
  if (is_c(unit)) {
    std::erase(flags, "-std=c++20");
  } else if (std::ranges::count(flags, "-std=c++20") == 0) {
    flags.emplace_back("-std=c++17");
  }
  return flags;
}

std::string fingerprint_of(const Unit& unit, const Sources& sources) {
  std::string all = shell_text(unit.flags);
  const std::set<std::string> files = files_of(unit, sources);
  // An include that a macro names could be any file.
  const bool is_open = std::ranges::any_of(files, [&](const std::string& file) {
    const SourceText& source = sources.at(file);
    return std::cmp_greater(std::ranges::count(source.directives(), "include", &Directive::name),
                            source.includes().size());
  });
  for (const auto& [file, source] : sources) {
    all += is_open || files.contains(file) ? file + sha256(source.text()) : "";
  }
  return sha256(all);
}

template <class Calls>
void add_diversions(Command& flags, const Calls& calls) {
  for (const char* call : calls) {
    extend(flags, {"-Xlinker", fmt::format("--wrap={}", call)});
  }
}

Command journal_flags(bool is_for_gpu) {
  Command flags{layout::module("libjournal").replace_extension("a")};
  add_diversions(flags, journal::clock_calls);
  if (is_for_gpu) {
    add_diversions(flags, journal::gpu_calls);
  }
  return flags;
}

std::vector<CompileError> errors_in(const std::string& log) {
  static const RE2 error(
      R"((?m)^(?:(\S[^:(\n]*)[:(](\d+)(?::\d+|\))?: |\S+: )(?:fatal |catastrophic )?error[^:\n]*: (.*)$|^.*?((?:undefined reference to|multiple definition of|cannot find -l).*)$)",
      RE2::Latin1);
  std::vector<CompileError> errors;
  CompileError found;
  std::string line;
  std::string of_linker;
  for (re2::StringPiece rest(log);
       RE2::FindAndConsume(&rest, error, &found.file, &line, &found.text, &of_linker);) {
    errors.push_back({fs::path(found.file).lexically_normal(),
                      line.empty() ? 0 : static_cast<unsigned>(std::stoul(line)),
                      found.text + of_linker});
  }
  return errors;
}

/// The commands of one toolchain.
struct Tools {
  std::string version;
  std::function<Command(const Unit&)> compile;
  Command link;
  Command libraries;
};

class UnitBuilder {
 public:
  UnitBuilder(const Version& version, const Program& program, Tools tools)
      : version_(version), program_(program), tools_(std::move(tools)), units_(program.units) {
    std::ranges::copy(program.modules, std::back_inserter(units_));
    make_folder(cache_, "set ASSAY_CACHE to another");
  }

  [[nodiscard]] Build build(const fs::path& output) const {
    std::vector<Compiled> compiled(units_.size());
    parallel_for_each(units_.size(),
                      [&](std::size_t index) { compiled[index] = compile(units_[index]); });
    Build build{.is_built = true};
    Command link = tools_.link;
    for (std::size_t index = 0; index < compiled.size(); ++index) {
      build.log += compiled[index].log;
      build.is_built &= !compiled[index].object.empty();
      extend(link, index < program_.units.size() ? Command{compiled[index].object} : Command{});
    }
    if (build.is_built) {
      extend(link, program_.has_main ? journal_flags(true) : Command{"-shared"});
      extend(link, tools_.libraries);
      extend(link, {"-o", output});
      build.is_built = run(link, build.log);
    }
    build.errors = build.is_built ? std::vector<CompileError>() : errors_in(build.log);
    return build;
  }

 private:
  struct Compiled {
    fs::path object;
    std::string log;
  };

  bool run(const Command& command, std::string& log) const {
    Command in_english{"env", "LC_ALL=C"};
    extend(in_english, command);
    const ProcessOutput output = run_process(in_english, version_.folder);
    log += fmt::format("$ {}\n{}", shell_text(command), output.text);
    return output.succeeded;
  }

  /// Objects are kept by their sources' contents, so versions share those that they have in common.
  [[nodiscard]] Compiled compile(const Unit& unit) const {
    Command command = tools_.compile(unit);
    extend(command, flags_of(unit));
    extend(command, {"-c", "./" + unit.file});
    const fs::path entry = cache_ / sha256(tools_.version + shell_text(command) +
                                           fingerprint_of(unit, version_.sources))
                                        .substr(0, 32);
    Compiled compiled{entry.string() + ".o"};
    const fs::path log = entry.string() + ".log";
    if (is_sealed(compiled.object) && fs::exists(log)) {
      compiled.log = read_file(log);
      return compiled;
    }
    const TemporaryFolder scratch;
    extend(command, {"-o", scratch.path() / "unit.o"});
    if (!run(command, compiled.log)) {
      return {{}, compiled.log};
    }
    write_file_atomically(log, compiled.log);
    write_file_atomically(compiled.object, read_file(scratch.path() / "unit.o"));
    seal(compiled.object);
    return compiled;
  }

  const Version& version_;
  const Program& program_;
  Tools tools_;
  std::vector<Unit> units_;
  fs::path cache_ = layout::cache_folder() / "port";
};

const compile::Compiler& amd_compiler() {
  static const compile::Compiler compiler = compile::find_compiler(Language::hip, "gfx");
  return compiler;
}

Command hip_header_flags() {
  const fs::path headers = compile::rocm_folder() / "include";
  return fs::exists(headers) ? Command{"-isystem", headers} : Command{};
}

Command amd_command(const Platform& target, bool is_relocatable) {
  Command command{amd_compiler().path};
  extend(command, amd_compiler().own_flags);
  extend(command, {"--offload-arch=" + target.architecture, "-Qunused-arguments"});
  extend(command, is_relocatable ? Command{"-fgpu-rdc"} : Command{});
  return command;
}

Tools amd_tools(const Program& program, const Platform& target, bool is_relocatable) {
  Tools tools{fmt::format("{} {} {}{}", amd_toolchain().compiler, amd_toolchain().hip_version.first,
                          amd_toolchain().hip_version.second,
                          sha256(read_file(detail_header("hip_sync_builtins.hpp")) +
                                 read_file(detail_header("hip_on_amd.hpp"))))};
  tools.compile = [=](const Unit& unit) {
    if (!unit.has_device_code) {
      Command command = is_c(unit) ? Command{"gcc", "-fcommon", "-fpermissive"} : Command{"g++"};
      extend(command, {"-O2", "-fPIC", "-w", "-D__HIP_PLATFORM_AMD__"});
      extend(command, hip_header_flags());
      return command;
    }
    Command command = amd_command(target, is_relocatable);
    extend(command, hip_header_flags());
    extend(command, compile::gcc_header_flags());
    // nvcc only warns of the first three.
    extend(command,
           {"-Wno-reserved-user-defined-literal", "-Wno-register", "-Wno-c++11-narrowing",
            "-Wno-unused-result", "-Wno-unused-value", "-O3", "-fPIC", "-ferror-limit=0",
            "-fno-caret-diagnostics", "-Rpass-analysis=kernel-resource-usage", "-include",
            detail_header(target.has_sync_builtins() ? "hip_sync_builtins.hpp" : "hip_on_amd.hpp"),
            "-x", "hip"});
    return command;
  };
  tools.link = amd_command(target, is_relocatable);
  extend(tools.link, is_relocatable
                         ? Command{"--hip-link", "-Xoffload-linker",
                                   "--plugin-opt=-pass-remarks-analysis=kernel-resource-usage"}
                         : Command{});
  if (const fs::path folder = compile::rocm_folder() / "lib"; fs::exists(folder)) {
    extend(tools.link, {"-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder});
  }
  tools.libraries = collect<std::string>(program.libraries, hip_library_of);
  std::erase(tools.libraries, "");
  extend(tools.libraries, {"-lamdhip64", "-pthread"});
  return tools;
}

/// Something that ROCm 7 has and this machine's installation has not.
std::optional<std::string> lack_behind(const CompileError& error) {
  static const RE2 absent(
      R"((?:undeclared identifier|unknown type name|no template named|no member named|incomplete type) '(?:struct |enum )?(\w+)'|)"
      R"(^'(\w+)' (?:was not declared|does not name|has not been declared)|^'?([\w/.]+)(?:' file not found|: No such file)|cannot find -l(hip\w+))");
  // What cooperative groups and the device's properties have gained since ROCm 5.2.
  static const RE2 newer_members(
      R"(no member named '(meta_group_\w+|ballot|any|all|match_a\w+|group_dim|binary_partition)' in .*(cooperative_groups|cg::)|)"
      R"('(deviceOverlap|unifiedAddressing|asyncEngineCount|uuid|sharedMemPer(BlockOptin|Multiprocessor)|regsPerMultiprocessor|memoryPoolsSupported|persistingL2CacheMaxSize|allocFlags)')");
  std::array<std::string, 4> names;
  const auto [major, minor] = amd_toolchain().hip_version;
  if (RE2::PartialMatch(error.text, absent, names.data(), &names[1], &names[2], &names[3])) {
    if (!names[3].empty() || is_hip_name(names[2])) {
      return fmt::format("ROCm's {}{} is not installed here", names[2], names[3]);
    }
    if (major < 7 &&
        (is_hip_name(names[0] + names[1]) || RE2::PartialMatch(error.text, newer_members))) {
      return fmt::format("the installed headers are HIP {}.{}'s, which lack {}{}", major, minor,
                         names[0], names[1]);
    }
  }
  return std::nullopt;
}

bool needs_relocation(const Build& build) {
  return std::ranges::any_of(build.errors, [](const CompileError& error) {
    return contains(error.text, "undefined hidden symbol") ||
           contains(error.text, "undefined protected symbol") ||
           contains(error.text, "Unresolved extern function");
  });
}

}  // namespace

Version::Version(const fs::path& its_folder, const Project& project, bool is_in_hip)
    : folder(fs::absolute(its_folder)),
      sources(read_sources(read_source_files(folder, project))),
      is_hip(is_in_hip) {}

std::string Version::sha256_of(const Program& program) const {
  std::string all;
  for (const std::vector<Unit>* units : {&program.units, &program.modules}) {
    for (const Unit& unit : *units) {
      all += fingerprint_of(unit, sources);
    }
  }
  return sha256(all);
}

std::string Build::failure() const {
  if (lack || errors.empty()) {
    return lack.value_or(trim(log.substr(std::min(log.size(), log.rfind('\n', log.size() - 2)))));
  }
  const CompileError& first = errors.front();
  return first.file.empty() ? first.text
                            : fmt::format("{}:{}: {}", first.file, first.line, first.text);
}

const AmdToolchain& amd_toolchain() {
  static const AmdToolchain found = [] {
    Command command{"g++", "-E", "-dM", "-include", "hip/hip_version.h", "-x", "c++", "/dev/null"};
    extend(command, hip_header_flags());
    AmdToolchain tools{amd_compiler().version};
    const std::string macros = run_process(command).text;
    if (!RE2::PartialMatch(macros, R"(HIP_VERSION_MAJOR (\d+))", &tools.hip_version.first) ||
        !RE2::PartialMatch(macros, R"(HIP_VERSION_MINOR (\d+))", &tools.hip_version.second)) {
      throw missing("HIP's headers were not found; install ROCm, or libamdhip64-dev");
    }
    return tools;
  }();
  return found;
}

Build build_for_amd(const Version& version, const Program& program, const Platform& target,
                    const fs::path& output) {
  Build build = UnitBuilder(version, program, amd_tools(program, target, false)).build(output);
  if (needs_relocation(build)) {
    build = UnitBuilder(version, program, amd_tools(program, target, true)).build(output);
  }
  for (const Unit& unit : program.units) {
    const std::size_t begin = build.log.find(" " + shell_text({"./" + unit.file}) + " -o ");
    const std::string log = begin == std::string::npos
                                ? ""
                                : build.log.substr(begin, build.log.find("\n$ ", begin) - begin);
    for (KernelResources& kernel : compile::parse_amd_remarks(log, target.architecture)) {
      kernel.name = compile::readable_name(kernel.name);
      kernel.file = unit.file;
      build.kernels.push_back(std::move(kernel));
    }
  }
  build.lack = build.errors.empty() ? std::nullopt : lack_behind(build.errors.front());
  return build;
}

Build build_for_nvidia(const Version& version, const Program& program,
                       const std::string& architecture, const fs::path& output) {
  const compile::Compiler nvcc = compile::find_compiler(Language::cuda, architecture);
  Tools tools{nvcc.version + sha256(read_file(detail_header("hip_on_nvidia.hpp")))};
  tools.link = {nvcc.path, "-arch=" + architecture};
  tools.compile = [&](const Unit& unit) {
    Command command = tools.link;
    extend(command, {"-O3", "-w", "-Xcompiler=-fPIC,-fcommon"});
    extend(command, unit.has_device_code
                        ? Command{"--extended-lambda", "--expt-relaxed-constexpr", "-x", "cu"}
                        : Command{});
    if (version.is_hip) {
      extend(command, hip_header_flags());
      command.emplace_back("-D__HIP_PLATFORM_NVIDIA__");
      extend(command, unit.has_device_code ? Command{"-D__HIPCC__"} : Command{});
      extend(command,
             is_c(unit) ? Command{} : Command{"-include", detail_header("hip_on_nvidia.hpp")});
    }
    return command;
  };
  std::ranges::copy_if(program.libraries, std::back_inserter(tools.libraries),
                       [](const std::string& flag) { return !hip_library_of(flag).empty(); });
  tools.libraries.emplace_back("-lcuda");
  Build build = UnitBuilder(version, program, tools).build(output);
  if (needs_relocation(build)) {
    tools.link.emplace_back("-rdc=true");
    build = UnitBuilder(version, program, tools).build(output);
  }
  return build;
}

Build build_for_lanes(const Version& version, const Program& program, int wave_size,
                      const fs::path& output) {
  lanes::Compilation job{
      .wave_size = wave_size, .folder = version.folder, .link_flags = journal_flags(false)};
  const Language dialect = version.is_hip ? Language::hip : Language::cuda;
  for (const Unit& unit : program.units) {
    const fs::path& source = job.sources.emplace_back("./" + unit.file);
    job.treatments[source] = {unit.has_device_code ? dialect : Language::cxx, flags_of(unit)};
  }
  std::ranges::copy_if(program.libraries, std::back_inserter(job.flags),
                       [](const std::string& flag) { return hip_library_of(flag) == flag; });
  try {
    lanes::compile(job, output, layout::cache_folder());
    return {.is_built = true};
  } catch (const Error& error) {
    if (error.verdict() == Verdict::interrupted) {
      throw;
    }
    const bool is_refused = error.verdict() == Verdict::missing;
    return {.log = error.what() + std::string("\n"),
            .errors = errors_in(error.what()),
            .lack = is_refused ? std::optional(replace_all(error.what(), "./", "")) : std::nullopt};
  }
}

}  // namespace assay::port
