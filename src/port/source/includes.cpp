#include "port/source/includes.hpp"

#include <algorithm>

namespace assay::port {
namespace {

std::vector<fs::path> paths_after_options(const Command& flags,
                                          std::initializer_list<std::string_view> options) {
  std::vector<fs::path> paths;
  for (std::size_t index = 0; index + 1 < flags.size(); ++index) {
    if (std::ranges::find(options, flags[index]) != options.end()) {
      ++index;
      paths.emplace_back(flags[index]);
    }
  }
  return paths;
}

/// Searches as a compiler does: for a quoted name beside the including file, and then by the flags.
std::optional<fs::path> search_for_header(const Include& include, const fs::path& including_file,
                                          const Command& flags, const FindText& find_text) {
  std::vector<fs::path> folders = include_folders_in(flags);
  if (include.is_quoted) {
    folders.insert(folders.begin(), including_file.parent_path());
  }
  for (const fs::path& folder : folders) {
    fs::path header = (folder / include.name).lexically_normal();
    if (find_text(header) != nullptr) {
      return header;
    }
  }
  return std::nullopt;
}

}  // namespace

std::vector<fs::path> include_folders_in(const Command& flags) {
  return paths_after_options(flags, {"-I", "-isystem", "-iquote"});
}

std::set<std::string> follow_includes(const Unit& unit, const FindText& find_text,
                                      const GuessHeader& guess_header) {
  std::set<std::string> reached;
  std::vector<fs::path> waiting = paths_after_options(unit.flags, {"-include"});
  waiting.emplace_back(unit.file);
  while (!waiting.empty()) {
    const fs::path file = waiting.back().lexically_normal();
    waiting.pop_back();
    const SourceText* const source = find_text(file);
    if (source == nullptr || reached.contains(file)) {
      continue;
    }
    reached.insert(file);
    for (const Include& include : source->includes()) {
      if (const auto header = search_for_header(include, file, unit.flags, find_text)) {
        waiting.push_back(*header);
      } else {
        waiting.push_back(guess_header(include));
      }
    }
  }
  return reached;
}

std::set<std::string> files_of(const Unit& unit, const Sources& sources) {
  const auto find_text = [&](const fs::path& file) {
    return sources.contains(file) ? &sources.at(file) : nullptr;
  };
  const auto guess_nothing = [](const Include&) { return fs::path(); };
  return follow_includes(unit, find_text, guess_nothing);
}

std::set<std::string> files_of(const Program& program, const Sources& sources) {
  std::set<std::string> files;
  for (const Unit& unit : program.units) {
    files.merge(files_of(unit, sources));
  }
  for (const Unit& unit : program.modules) {
    files.merge(files_of(unit, sources));
  }
  return files;
}

}  // namespace assay::port
