#include "port/source/builds.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "compile/compile_database.hpp"
#include "compile/recipe.hpp"
#include "port/source/folders.hpp"

#include <re2/re2.h>

namespace assay::port {
namespace {

// Included after each project() call. The stand-in targets link by the libraries' plain names.
constexpr std::string_view toolkit_stand_in = R"cmake(
set(CMAKE_CUDA_COMPILER nvcc)
set(CMAKE_CUDA_COMPILER_ID NVIDIA)
foreach(name CMAKE_CUDA_COMPILER_VERSION CUDAToolkit_VERSION CUDA_VERSION)
  set(${name} 13.0)
endforeach()
set(CUDAToolkit_VERSION_MAJOR 13)
set(CUDAToolkit_FOUND ON)
set(CUDA_FOUND ON)
foreach(name cudart cudart_static cuda_driver toolkit cublas cublasLt curand cufft cusparse cusolver nvrtc nvToolsExt nvtx3)
  if(NOT TARGET CUDA::${name})
    add_library(CUDA::${name} INTERFACE IMPORTED GLOBAL)
    set_target_properties(CUDA::${name} PROPERTIES INTERFACE_LINK_LIBRARIES ${name})
  endif()
endforeach()
function(assay_take_cuda_for_cxx)
  get_directory_property(targets BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cu$")
    set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
  endforeach()
  string(REPLACE ";" " " flags "${CMAKE_CXX_FLAGS};${CMAKE_CUDA_FLAGS};${CUDA_NVCC_FLAGS}")
  set(CMAKE_CXX_FLAGS "${flags}" PARENT_SCOPE)
endfunction()
)cmake";

std::string with_cuda_as_cxx(std::string text, bool is_list) {
  constexpr std::array<std::pair<const char*, const char*>, 8> rewrites{{
      {R"((?i)\b((?:project\s*\(\s*[^\s)]+\s|enable_language\s*\(|check_language\s*\()[^)]*?)\bCUDA\b)",
       R"(\1CXX)"},
      {R"((?i)\bfind_package\s*\(\s*CUDA(Toolkit)?\b[^)]*\))", ""},
      {R"((?i)\bcuda_(add_executable|add_library|include_directories)\b)", R"(\1)"},
      {R"((COMPILE_LANGUAGE:|COMPILE_LANG_AND_ID:|LINKER_LANGUAGE\s+)CUDA\b)", R"(\1CXX)"},
      {R"(\bLANGUAGE\s+CUDA\b)", "COMPILE_DEFINITIONS ASSAY_IS_CUDA"},
      {R"(\bcuda_std_)", "cxx_std_"},
      {R"(\bCMAKE_CUDA_STANDARD\b)", "CMAKE_CXX_STANDARD"},
      {R"(\bCUDA_STANDARD\b)", "CXX_STANDARD"},
  }};
  for (const auto& [pattern, replacement] : rewrites) {
    RE2::GlobalReplace(&text, RE2(pattern, RE2::Latin1), replacement);
  }
  return is_list ? text + "\ncmake_language(DEFER CALL assay_take_cuda_for_cxx)\n" : text;
}

/// Configuring may write among the sources, so it gets a copy. What lies round the project, which
/// it may name by .., is linked.
fs::path mirror_for_cmake(const fs::path& folder, const fs::path& skipped, const fs::path& mirror) {
  fs::path copy = mirror / folder.relative_path();
  for (const fs::path& file : list_files(folder, skipped)) {
    const fs::path copied = copy / file.lexically_relative(folder);
    copy_to(file, copied);
    if (is_cmake_file(file)) {
      write_file_atomically(copied,
                            with_cuda_as_cxx(read_text_file(file), file.extension() != ".cmake"));
    }
  }
  constexpr int levels = 4;
  fs::path above = folder;
  for (int level = 0; level < levels && above.has_relative_path(); ++level) {
    above = above.parent_path();
    std::error_code ignored;
    for (const fs::path& neighbour : fs::directory_iterator(above, ignored)) {
      fs::create_symlink(neighbour, mirror / neighbour.relative_path(), ignored);
    }
  }
  return copy;
}

/// What CMake's file interface says of the targets.
class CodeModel {
 public:
  CodeModel(const fs::path& build, fs::path folder, std::string mirror)
      : folder_(std::move(folder)), mirror_(std::move(mirror)) {
    for (const fs::path& file : fs::directory_iterator(build / ".cmake/api/v1/reply")) {
      if (file.filename().string().starts_with("target-")) {
        const Json target = Json::parse(read_file(file));
        targets_[target.at("id")] = target;
      }
    }
  }

  [[nodiscard]] std::vector<Program> programs() const {
    std::vector<Program> found;
    std::set<std::string> used;
    for (const bool wants_executables : {true, false}) {
      for (const auto& [id, target] : targets_) {
        if ((target.at("type") == "EXECUTABLE") == wants_executables && !used.contains(id) &&
            target.contains("compileGroups")) {
          Program& program = found.emplace_back(target.at("name"));
          program.has_main = wants_executables;
          add_target(target, program);
          // CMake lists indirect dependencies too.
          for (const Json& dependency : target.value("dependencies", Json::array())) {
            const auto other = targets_.find(dependency.at("id"));
            if (other != targets_.end() && other->second.at("type") != "EXECUTABLE") {
              used.insert(other->first);
              add_target(other->second, program);
            }
          }
        }
      }
    }
    return found;
  }

 private:
  [[nodiscard]] std::string unmirrored(const Json& text) const {
    return replace_all(text.get<std::string>(), mirror_, "");
  }

  [[nodiscard]] Command flags_of(const Json& group) const {
    Command flags;
    for (const Json& fragment : group.value("compileCommandFragments", Json::array())) {
      extend(flags, split_command(unmirrored(fragment.at("fragment"))));
    }
    for (const Json& include : group.value("includes", Json::array())) {
      extend(flags, {"-I", unmirrored(include.at("path"))});
    }
    for (const Json& define : group.value("defines", Json::array())) {
      extend(flags, define.at("define") == "ASSAY_IS_CUDA"
                        ? Command{"-x", "cu"}
                        : Command{"-D", unmirrored(define.at("define"))});
    }
    return flags;
  }

  void add_target(const Json& target, Program& program) const {
    for (const Json& source : target.value("sources", Json::array())) {
      if (source.contains("compileGroupIndex")) {
        const Json& group =
            target.at("compileGroups").at(source.at("compileGroupIndex").get<int>());
        program.units.push_back(
            unit_of(folder_ / unmirrored(source.at("path")), flags_of(group), folder_));
      }
    }
    for (const Json& fragment :
         target.value("link", Json::object()).value("commandFragments", Json::array())) {
      for (const std::string& word : split_command(json_tree::text_of(fragment.at("fragment")))) {
        if (fragment.at("role") == "libraries" &&
            (word.starts_with("-l") || (word.starts_with('/') && !word.starts_with(mirror_)))) {
          program.libraries.push_back(word);
        }
      }
    }
  }

  fs::path folder_;
  std::string mirror_;
  std::map<std::string, Json> targets_;
};

Command with_response_files(const Command& flags, const fs::path& folder) {
  Command expanded;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    const bool is_named = index > 0 && flags[index - 1] == "--options-file";
    if (is_named || flags[index].starts_with('@')) {
      const std::string text = read_text_file(folder / flags[index].substr(is_named ? 0 : 1));
      extend(expanded, split_command(replace_all(text, "\n", " ")));
    } else {
      expanded.push_back(flags[index]);
    }
  }
  return expanded;
}

}  // namespace

Unit unit_of(const fs::path& file, const Command& flags, const fs::path& folder) {
  const Command all = with_response_files(flags, folder);
  Unit unit{fs::weakly_canonical(file),
            compile::language_of(file).value_or(compile::Language::cxx) != compile::Language::cxx ||
                contains(join(all, " "), "-x cu"),
            compile::preprocessor_flags_in(all, folder)};
  for (std::size_t index = 0; index < unit.flags.size(); index += 2) {
    if (unit.flags[index] != "-D" && unit.flags[index] != "-U") {
      unit.flags[index + 1] = fs::weakly_canonical(folder / unit.flags[index + 1]);
    }
  }
  if (std::ranges::any_of(all, [](const std::string& flag) {
        return RE2::FullMatch(flag, R"(--?std=\w+\+\+2\w)");
      })) {
    unit.flags.emplace_back("-std=c++20");
  }
  return unit;
}

std::vector<Program> programs_of_database(const fs::path& database) {
  std::map<std::string, Program> targets;
  for (const compile::DatabaseEntry& entry : compile::entries_of_database(database)) {
    Program& program = targets[entry.target];
    program.name = entry.target;
    program.has_main = false;
    program.units.push_back(unit_of(entry.file, entry.flags, entry.folder));
  }
  std::vector<Program> programs;
  programs.reserve(targets.size());
  for (auto& [name, program] : targets) {
    programs.push_back(std::move(program));
  }
  return programs;
}

std::vector<Program> programs_of_cmake(const fs::path& folder, const fs::path& skipped) {
  if (!find_program("cmake")) {
    throw missing("cmake was not found; install it");
  }
  const TemporaryFolder scratch;
  const fs::path mirror = scratch.path() / "mirror";
  const fs::path build = scratch.path() / "build";
  write_files(scratch.path(), {{"toolkit.cmake", std::string(toolkit_stand_in)},
                               {"build/.cmake/api/v1/query/codemodel-v2", ""}});
  const LimitedRun run = run_limited(
      {"cmake", "-S", mirror_for_cmake(folder, skipped, mirror), "-B", build, "-Wno-dev",
       "--log-level=ERROR", "-DCMAKE_C_COMPILER_WORKS=ON", "-DCMAKE_CXX_COMPILER_WORKS=ON",
       "-DCMAKE_PROJECT_INCLUDE=" + (scratch.path() / "toolkit.cmake").string()},
      {}, {}, 300);
  if (run.status != 0) {
    throw bad_input(
        "{}", run.stop ? "cmake " + *run.stop : trim(replace_all(run.errors, mirror.string(), "")));
  }
  return CodeModel(build, folder, mirror).programs();
}

}  // namespace assay::port
