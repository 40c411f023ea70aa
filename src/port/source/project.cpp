#include "port/source/project.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "compile/compiler.hpp"
#include "port/source/builds.hpp"
#include "port/source/folders.hpp"
#include "port/source/includes.hpp"

#include <algorithm>
#include <numeric>

namespace assay::port {
namespace {

constexpr std::uintmax_t max_source_bytes = 16 << 20;

bool is_unit_file(const fs::path& file) {
  return compile::language_of(file) || file.extension() == ".c";
}

bool is_source_file(const fs::path& file) {
  constexpr std::array headers{".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".ipp", ".tpp"};
  return is_unit_file(file) ||
         std::ranges::count(headers, lower_case(file.extension().string())) > 0;
}

std::string read_source(const fs::path& file) {
  if (std::error_code error; fs::file_size(file, error) > max_source_bytes && !error) {
    throw bad_input("{} is larger than the limit of 16 MiB for a source", file.string());
  }
  std::string text = read_file(file);
  if (text.find('\0') != std::string::npos) {
    throw bad_input("{} is UTF-16 or not text; save it as UTF-8", file.string());
  }
  return text;
}

bool defines_main(const SourceText& source) {
  for (std::size_t index = 0; index < source.size(); ++index) {
    if (source[index].is("main") && source[index + 1].is("(") &&
        !source[index - 1].is_any({".", "->", "::"}) &&
        !source[source.partner(index + 1) + 1].is_any({";", ")", ","})) {
      return true;
    }
  }
  return false;
}

bool mentions(const SourceText& source, std::initializer_list<std::string_view> words) {
  for (std::size_t index = 0; index < source.size(); ++index) {
    if (source[index].is_any(words)) {
      return true;
    }
  }
  return false;
}

/// Works with absolute paths, until the root is known.
class Finder {
 public:
  explicit Finder(const ProjectRequest& request) : request_(request) {}

  ProjectInput find() {
    read_paths();
    for (Program& program : programs_) {
      complete(program);
    }
    std::erase_if(programs_, [](const Program& program) { return program.units.empty(); });
    if (programs_.empty()) {
      throw bad_input("{}", input_.errors.empty()
                                ? fmt::format("{} holds no .cu, .cpp or .c file", folder_.string())
                                : join(input_.errors, "\n"));
    }
    take_root();
    return std::move(input_);
  }

 private:
  void read_paths() {
    for (const fs::path& path : request_.paths) {
      if (std::error_code ignored; !fs::exists(path, ignored)) {
        throw bad_input("there is no file or folder {}; check the path", path.string());
      }
    }
    const fs::path first = fs::canonical(request_.paths.front());
    folder_ = fs::is_directory(first) ? first : first.parent_path();
    if (request_.paths.size() == 1 && first.extension() == ".json") {
      read_database(first);
    } else if (request_.paths.size() == 1 && (first == folder_ || is_cmake_file(first))) {
      read_folder();
    } else {
      for (const fs::path& path : request_.paths) {
        if (!is_source_file(path) || !fs::is_regular_file(path)) {
          throw bad_input("{} is not a source file; name .cu, .cpp or .c files, or one folder",
                          path.string());
        }
        listed_.push_back(fs::canonical(path));
        folder_ = common_folder(folder_, listed_.back());
      }
      guess_programs(listed_);
    }
  }

  void read_folder() {
    listed_ = list_files(folder_, request_.output);
    for (const char* name : {"compile_commands.json", "build/compile_commands.json"}) {
      if (programs_.empty() && fs::exists(folder_ / name)) {
        try_build(name, [&] { read_database(folder_ / name); });
      }
    }
    if (programs_.empty() && fs::exists(folder_ / "CMakeLists.txt")) {
      try_build("CMakeLists.txt", [&] { programs_ = programs_of_cmake(folder_, request_.output); });
    }
    if (programs_.empty()) {
      std::vector<fs::path> files;
      std::ranges::copy_if(listed_, std::back_inserter(files), is_unit_file);
      guess_programs(files);
    }
  }

  template <class Read>
  void try_build(const char* name, const Read& read) {
    try {
      read();
    } catch (const Error& error) {
      programs_.clear();
      input_.notices.push_back(
          fmt::format("{} could not be used, so its flags are missing; -I and -D supply them. {}",
                      name, error.what()));
    }
  }

  /// A target with no main function is taken for a library of those that have one.
  void read_database(const fs::path& database) {
    std::vector<Program> targets = programs_of_database(database);
    std::vector<Unit> shared;
    for (Program& target : targets) {
      for (const Unit& unit : target.units) {
        if (!fs::exists(unit.file)) {
          throw bad_input("{} names {}, which does not exist; generate it again", database.string(),
                          unit.file);
        }
        folder_ = listed_.empty() ? common_folder(folder_, unit.file) : folder_;
        target.has_main |= !target.name.empty() && has_main(unit);
      }
      if (!target.has_main) {
        std::ranges::copy(target.units, std::back_inserter(shared));
      }
    }
    std::ranges::copy_if(targets, std::back_inserter(programs_), &Program::has_main);
    for (Program& program : programs_) {
      std::ranges::copy(shared, std::back_inserter(program.units));
    }
    if (programs_.empty()) {
      group_by_main(shared);
    }
    if (listed_.empty()) {
      listed_ = list_files(folder_, request_.output);
    }
  }

  void guess_programs(const std::vector<fs::path>& files) {
    std::vector<Unit> units;
    std::set<std::string> included;
    for (const fs::path& file : files) {
      Unit unit = with_users_flags(unit_of(file, {}, folder_));
      std::set<std::string> reached = reach(unit);
      unit.has_device_code |= !is_unit_file(file);
      unit.has_device_code |= file.extension() != ".c" && text_of(file) != nullptr &&
                              mentions(*text_of(file), {"__global__"});
      if (reached.erase(unit.file) > 0) {
        included.merge(reached);
        units.push_back(std::move(unit));
      }
    }
    std::erase_if(units, [&](const Unit& unit) { return included.contains(unit.file); });
    group_by_main(units);
  }

  void group_by_main(std::vector<Unit> units) {
    const auto mains =
        std::ranges::stable_partition(units, [&](const Unit& unit) { return !has_main(unit); });
    const std::vector<Unit> helpers(units.begin(), mains.begin());
    for (const Unit& main : mains) {
      std::string name = fs::path(main.file).stem();
      const auto is_taken = [&] { return std::ranges::count(programs_, name, &Program::name) > 0; };
      for (int number = 2; is_taken(); ++number) {
        name = fmt::format("{}-{}", fs::path(main.file).stem().string(), number);
      }
      Program& program = programs_.emplace_back(name, helpers);
      program.units.insert(program.units.begin(), main);
      program.is_guessed = true;
    }
    if (mains.empty() && !helpers.empty()) {
      programs_.push_back({.name = fs::path(helpers.front().file).stem(),
                           .units = helpers,
                           .has_main = false,
                           .is_guessed = true});
    }
  }

  bool has_main(Unit unit) {
    return std::ranges::any_of(
        reach(unit), [&](const std::string& file) { return defines_main(*text_of(file)); });
  }

  [[nodiscard]] Unit with_users_flags(Unit unit) const {
    const Command own = unit_of(unit.file, request_.flags, fs::current_path()).flags;
    if (!own.empty() && std::ranges::search(unit.flags, own).empty()) {
      extend(unit.flags, own);
    }
    return unit;
  }

  void complete(Program& program) {
    std::set<std::string> reached;
    for (Unit& unit : program.units) {
      unit = with_users_flags(unit);
      reached.merge(reach(unit));
    }
    std::erase_if(program.units, [&](const Unit& unit) { return !reached.contains(unit.file); });
    std::ranges::copy_if(
        request_.flags, std::back_inserter(program.libraries),
        [](const std::string& flag) { return flag.starts_with("-l") || flag.starts_with("-L"); });
    bool loads_modules = false;
    for (const std::string& file : reached) {
      loads_modules |= mentions(*text_of(file), {"cuModuleLoad", "cuModuleLoadData",
                                                 "cuModuleLoadDataEx", "cuLinkAddData"});
      add_named_data(*text_of(file));
    }
    for (const fs::path& file : listed_) {
      if (loads_modules && file.extension() == ".cu" && !reached.contains(file)) {
        reach(program.modules.emplace_back(file, true, program.units.front().flags));
      }
    }
  }

  /// A program may open files, or those of a folder, by names that stand in its source.
  void add_named_data(const SourceText& source) {
    for (std::size_t index = 0; index < source.size(); ++index) {
      const std::string_view text = source[index].text;
      if (text.size() <= 2 || text.front() != '"' || source.directive_of(index) != nullptr) {
        continue;
      }
      const fs::path name = text.substr(1, text.size() - 2);
      const fs::path file = (folder_ / name).lexically_normal();
      std::error_code ignored;
      if (name.is_relative() && fs::is_regular_file(file, ignored)) {
        data_.insert(file);
      } else if (name.is_relative() && !name.has_filename() && fs::is_directory(file, ignored) &&
                 !is_within(folder_, file.parent_path())) {
        const std::vector<fs::path> files = list_files(file, request_.output);
        data_.insert(files.begin(), files.end());
      }
    }
  }

  /// Null if it is no file, is the system's, or cannot be read, which is then noted.
  const SourceText* text_of(const fs::path& file) {
    std::error_code ignored;
    const bool is_systems = (is_within(file, "/usr") || is_within(file, "/opt")) &&
                            !is_within(file, folder_.parent_path());
    if (!texts_.contains(file) && !is_systems && fs::is_regular_file(file, ignored) &&
        tried_.insert(file).second) {
      try {
        texts_.try_emplace(file, file, read_source(file));
      } catch (const Error& error) {
        input_.errors.emplace_back(error.what());
      }
    }
    return texts_.contains(file) ? &texts_.at(file) : nullptr;
  }

  /// Where no flag leads to a header and the project has just one of its name, its folder is added.
  std::set<std::string> reach(Unit& unit) {
    return follow_includes(
        unit, [&](const fs::path& file) { return text_of(file); },
        [&](const Include& include) {
          const std::string ending = "/" + include.name;
          const auto matches = [&](const std::string& file) { return file.ends_with(ending); };
          if (std::ranges::count_if(listed_, matches) != 1 ||
              (!include.is_quoted && fs::exists("/usr/include" + ending))) {
            return fs::path();
          }
          const std::string file = *std::ranges::find_if(listed_, matches);
          extend(unit.flags, {"-I", file.substr(0, file.size() - ending.size())});
          return fs::path(file);
        });
  }

  static fs::path common_folder(fs::path folder, const fs::path& file) {
    while (!is_within(file, folder)) {
      folder = folder.parent_path();
    }
    return folder;
  }

  [[nodiscard]] fs::path common_root() const {
    std::vector<fs::path> needed(data_.begin(), data_.end());
    for (const auto& [file, text] : texts_) {
      needed.emplace_back(file);
      for (const Include& include : text.includes()) {
        // The copy has no folder of the root's name for "../name/file.h" to come back through.
        fs::path turn = fs::path(file).parent_path();
        for (std::string_view rest = include.name; rest.starts_with("../"); rest.remove_prefix(3)) {
          turn = turn.parent_path();
        }
        if (texts_.contains((fs::path(file).parent_path() / include.name).lexically_normal())) {
          needed.push_back(turn);
        }
      }
    }
    for (const Program& program : programs_) {
      for (const Unit& unit : program.units) {
        std::ranges::copy_if(paths_in(unit.flags), std::back_inserter(needed),
                             [&](const fs::path& folder) { return leads_to_sources(folder); });
      }
    }
    return std::accumulate(needed.begin(), needed.end(), folder_, common_folder);
  }

  void take_root() {
    for (const fs::path& file : listed_) {
      if (is_source_file(file)) {
        text_of(file);
      }
    }
    const fs::path& root = input_.root = common_root();
    for (const auto& [file, text] : texts_) {
      input_.sources[fs::path(file).lexically_relative(root)] = text.text();
    }
    data_.insert(listed_.begin(), listed_.end());
    for (const fs::path& file : data_) {
      if (!texts_.contains(file)) {
        input_.other_files.insert(file.lexically_relative(root));
      }
    }
    for (Program& program : programs_) {
      for (std::vector<Unit>* units : {&program.units, &program.modules}) {
        std::ranges::for_each(*units, [&](Unit& unit) { move_to_root(unit); });
      }
    }
    input_.project = {folder_.lexically_relative(root), std::move(programs_)};
    for (const auto& [file, text] : input_.sources) {
      input_.project.sources.insert(file);
    }
  }

  void move_to_root(Unit& unit) const {
    unit.file = fs::path(unit.file).lexically_relative(input_.root);
    for (std::string& flag : unit.flags) {
      if (leads_to_sources(flag)) {
        flag = fs::path(flag).lexically_relative(input_.root);
      }
    }
  }

  /// Such a flag must lead to their translations instead.
  [[nodiscard]] bool leads_to_sources(const std::string& flag) const {
    const auto next = texts_.lower_bound(flag + "/");
    return flag.starts_with('/') &&
           (texts_.contains(flag) || (next != texts_.end() && is_within(next->first, flag)));
  }

  const ProjectRequest& request_;
  fs::path folder_;
  std::vector<fs::path> listed_;
  std::set<fs::path> data_;
  std::set<fs::path> tried_;
  Sources texts_;
  std::vector<Program> programs_;
  ProjectInput input_;
};

}  // namespace

ProjectInput find_project(const ProjectRequest& request) { return Finder(request).find(); }

Files read_source_files(const fs::path& folder, const Project& project) {
  Files files;
  for (const fs::path& file : list_files(folder)) {
    if ((is_source_file(file) || project.sources.contains(file.lexically_relative(folder))) &&
        fs::file_size(file) <= max_source_bytes) {
      files[file.lexically_relative(folder)] = read_file(file);
    }
  }
  return files;
}

bool is_cmake_file(const fs::path& file) {
  return file.filename() == "CMakeLists.txt" || file.extension() == ".cmake";
}

}  // namespace assay::port
