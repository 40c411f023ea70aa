#include "port/source/root.hpp"

#include "port/source/includes.hpp"

namespace assay::port {
namespace {

/// Whether a flag's value is the absolute path of a source, or of a folder that holds one. In a
/// port, such a flag must lead to the translated copy instead.
bool leads_to_sources(const std::string& value, const Sources& sources) {
  if (!value.starts_with('/')) {
    return false;
  }
  // The sources are sorted by path, so a folder's files come straight after its name.
  const auto first_inside = sources.lower_bound(value + "/");
  const bool holds_a_source =
      first_inside != sources.end() && is_within(first_inside->first, value);
  return holds_a_source || sources.contains(value);
}

/// The folder that the leading `../` of an include climb to. From app/src, "../../app/a.h" climbs
/// out of app and comes back by name, which works in a copy only if the root lies above app.
fs::path highest_folder_visited(fs::path folder, std::string_view include_name) {
  constexpr std::string_view up = "../";
  while (include_name.starts_with(up)) {
    folder = folder.parent_path();
    include_name.remove_prefix(up.size());
  }
  return folder;
}

fs::path common_root(const InputFiles& input, const std::vector<Program>& programs,
                     const std::set<fs::path>& data_files) {
  fs::path root = input.folder;
  const auto widen_to = [&](const fs::path& path) { root = common_folder(root, path); };
  for (const fs::path& file : data_files) {
    widen_to(file);
  }
  for (const auto& [file, source] : input.texts()) {
    widen_to(file);
    const fs::path folder = fs::path(file).parent_path();
    for (const Include& include : source.includes()) {
      if (input.texts().contains((folder / include.name).lexically_normal())) {
        widen_to(highest_folder_visited(folder, include.name));
      }
    }
  }
  for (const Program& program : programs) {
    for (const Unit& unit : program.units) {
      for (const fs::path& folder : include_folders_in(unit.flags)) {
        if (leads_to_sources(folder, input.texts())) {
          widen_to(folder);
        }
      }
    }
  }
  return root;
}

void make_units_relative(std::vector<Unit>& units, const fs::path& root, const Sources& sources) {
  for (Unit& unit : units) {
    unit.file = fs::path(unit.file).lexically_relative(root);
    for (std::string& flag : unit.flags) {
      if (leads_to_sources(flag, sources)) {
        flag = fs::path(flag).lexically_relative(root);
      }
    }
  }
}

}  // namespace

ProjectInput relative_to_common_root(const InputFiles& input, std::vector<Program> programs,
                                     const std::set<fs::path>& data_files) {
  const fs::path root = common_root(input, programs, data_files);
  for (Program& program : programs) {
    make_units_relative(program.units, root, input.texts());
    make_units_relative(program.modules, root, input.texts());
  }
  ProjectInput result{
      .project = {.folder = input.folder.lexically_relative(root), .programs = std::move(programs)},
      .root = root};
  for (const auto& [file, source] : input.texts()) {
    const std::string relative = fs::path(file).lexically_relative(root);
    result.sources[relative] = source.text();
    result.project.sources.insert(relative);
  }
  std::set<fs::path> carried_files = data_files;
  carried_files.insert(input.listed.begin(), input.listed.end());
  for (const fs::path& file : carried_files) {
    if (!input.texts().contains(file)) {
      result.other_files.insert(file.lexically_relative(root));
    }
  }
  return result;
}

}  // namespace assay::port
