#include "port/source/code_model.hpp"

#include "base/json.hpp"
#include "base/text.hpp"
#include "port/source/builds.hpp"

namespace assay::port {
namespace {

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
    std::vector<Program> programs;
    std::set<std::string> linked_ids;
    for (const auto& [id, target] : targets_) {
      if (is_executable(target) && compiles_sources(target)) {
        programs.push_back(program_of(target, linked_ids));
      }
    }
    for (const auto& [id, target] : targets_) {
      if (!is_executable(target) && compiles_sources(target) && !linked_ids.contains(id)) {
        programs.push_back(program_of(target, linked_ids));
      }
    }
    return programs;
  }

 private:
  static bool is_executable(const Json& target) { return target.at("type") == "EXECUTABLE"; }
  static bool compiles_sources(const Json& target) { return target.contains("compileGroups"); }

  /// A target with the sources of the libraries that it depends on, whose ids go in `linked_ids`.
  Program program_of(const Json& target, std::set<std::string>& linked_ids) const {
    Program program{.name = target.at("name").get<std::string>(),
                    .has_main = is_executable(target)};
    add_units(target, program);
    add_libraries(target, program);
    // CMake lists indirect dependencies too, so one level is enough.
    for (const Json& dependency : target.value("dependencies", Json::array())) {
      const auto found = targets_.find(dependency.at("id"));
      if (found == targets_.end()) {
        continue;
      }
      const auto& [id, library] = *found;
      if (!is_executable(library)) {
        linked_ids.insert(id);
        add_units(library, program);
        add_libraries(library, program);
      }
    }
    return program;
  }

  [[nodiscard]] std::string with_original_paths(const Json& text) const {
    return replace_all(text.get<std::string>(), mirror_, "");
  }

  [[nodiscard]] Command flags_of(const Json& compile_group) const {
    Command flags;
    for (const Json& fragment : compile_group.value("compileCommandFragments", Json::array())) {
      extend(flags, split_command(with_original_paths(fragment.at("fragment"))));
    }
    for (const Json& include : compile_group.value("includes", Json::array())) {
      extend(flags, {"-I", with_original_paths(include.at("path"))});
    }
    for (const Json& define : compile_group.value("defines", Json::array())) {
      const std::string macro = with_original_paths(define.at("define"));
      if (macro == cuda_source_macro) {
        extend(flags, {"-x", "cu"});
      } else {
        extend(flags, {"-D", macro});
      }
    }
    return flags;
  }

  void add_units(const Json& target, Program& program) const {
    for (const Json& source : target.value("sources", Json::array())) {
      if (!source.contains("compileGroupIndex")) {
        continue;  // The source is listed but not compiled, as a header is.
      }
      const Json& group = target.at("compileGroups").at(source.at("compileGroupIndex").get<int>());
      const fs::path file = folder_ / with_original_paths(source.at("path"));
      program.units.push_back(unit_of(file, flags_of(group), folder_));
    }
  }

  /// Only libraries from outside: the project's own come in as units.
  void add_libraries(const Json& target, Program& program) const {
    const Json link = target.value("link", Json::object());
    for (const Json& fragment : link.value("commandFragments", Json::array())) {
      if (fragment.at("role") != "libraries") {
        continue;
      }
      for (const std::string& word : split_command(json_tree::text_of(fragment.at("fragment")))) {
        const bool is_outside_file = word.starts_with('/') && !word.starts_with(mirror_);
        if (word.starts_with("-l") || is_outside_file) {
          program.libraries.push_back(word);
        }
      }
    }
  }

  fs::path folder_;
  std::string mirror_;
  std::map<std::string, Json> targets_;  ///< By their ids.
};

}  // namespace

std::vector<Program> programs_of_code_model(const fs::path& build, const fs::path& folder,
                                            const fs::path& mirror) {
  return CodeModel(build, folder, mirror).programs();
}

}  // namespace assay::port
