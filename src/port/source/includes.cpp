#include "port/source/includes.hpp"

namespace assay::port {

std::vector<fs::path> paths_in(const Command& flags, std::string_view option) {
  std::vector<fs::path> paths;
  for (std::size_t index = 0; index + 1 < flags.size(); ++index) {
    if (option.empty()
            ? flags[index] == "-I" || flags[index] == "-isystem" || flags[index] == "-iquote"
            : flags[index] == option) {
      paths.emplace_back(flags[++index]);
    }
  }
  return paths;
}

std::set<std::string> follow_includes(const Unit& unit, const FindText& find,
                                      const GuessHeader& miss) {
  std::set<std::string> reached;
  std::vector<fs::path> waiting = paths_in(unit.flags, "-include");
  waiting.emplace_back(unit.file);
  while (!waiting.empty()) {
    const fs::path file = waiting.back().lexically_normal();
    waiting.pop_back();
    const SourceText* const source = find(file);
    if (source == nullptr || !reached.insert(file).second) {
      continue;
    }
    for (const Include& include : source->includes()) {
      std::vector<fs::path> folders = paths_in(unit.flags);
      folders.insert(folders.begin(), include.is_quoted ? 1 : 0, file.parent_path());
      const auto folder = std::ranges::find_if(folders, [&](const fs::path& candidate) {
        return find((candidate / include.name).lexically_normal()) != nullptr;
      });
      waiting.push_back(folder != folders.end() ? *folder / include.name : miss(include));
    }
  }
  return reached;
}

std::set<std::string> files_of(const Unit& unit, const Sources& sources) {
  return follow_includes(
      unit,
      [&](const fs::path& file) { return sources.contains(file) ? &sources.at(file) : nullptr; },
      [](const Include&) { return fs::path(); });
}

std::set<std::string> files_of(const Program& program, const Sources& sources) {
  std::set<std::string> files;
  for (const std::vector<Unit>* units : {&program.units, &program.modules}) {
    for (const Unit& unit : *units) {
      files.merge(files_of(unit, sources));
    }
  }
  return files;
}

}  // namespace assay::port
