#include "port/source/input_files.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "compile/compiler.hpp"
#include "port/source/includes.hpp"

#include <algorithm>
#include <array>

namespace assay::port {
namespace {

std::string read_source(const fs::path& file) {
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(file, error);
  if (!error && bytes > max_source_bytes) {
    throw bad_input("{} is larger than the limit of 16 MiB for a source", file.string());
  }
  std::string text = read_file(file);
  if (text.find('\0') != std::string::npos) {
    throw bad_input("{} is UTF-16 or not text; save it as UTF-8", file.string());
  }
  return text;
}

}  // namespace

bool is_unit_file(const fs::path& file) {
  return compile::language_of(file) || file.extension() == ".c";
}

bool is_source_file(const fs::path& file) {
  constexpr std::array headers{".h", ".hh", ".hpp", ".hxx", ".cuh", ".inl", ".inc", ".ipp", ".tpp"};
  return is_unit_file(file) ||
         std::ranges::count(headers, lower_case(file.extension().string())) > 0;
}

fs::path common_folder(fs::path folder, const fs::path& file) {
  while (!is_within(file, folder)) {
    folder = folder.parent_path();
  }
  return folder;
}

const SourceText* InputFiles::text_of(const fs::path& file) {
  if (texts_.contains(file)) {
    return &texts_.at(file);
  }
  std::error_code ignored;
  if (unreadable_.contains(file) || belongs_to_system(file) ||
      !fs::is_regular_file(file, ignored)) {
    return nullptr;
  }
  try {
    texts_.try_emplace(file, file, read_source(file));
    return &texts_.at(file);
  } catch (const Error& error) {
    unreadable_.insert(file);
    errors_.emplace_back(error.what());
    return nullptr;
  }
}

std::set<std::string> InputFiles::read_with_includes(Unit& unit) {
  const auto find_text = [&](const fs::path& file) { return text_of(file); };
  const auto guess_header = [&](const Include& include) {
    const auto include_folder = guess_include_folder(include);
    if (!include_folder) {
      return fs::path();
    }
    extend(unit.flags, {"-I", *include_folder});
    return fs::path(*include_folder + "/" + include.name);
  };
  return follow_includes(unit, find_text, guess_header);
}

bool InputFiles::belongs_to_system(const fs::path& file) const {
  const bool is_installed = is_within(file, "/usr") || is_within(file, "/opt");
  // A project may itself lie in /opt, with its headers in a folder beside it.
  const bool is_near_project = is_within(file, folder.parent_path());
  return is_installed && !is_near_project;
}

std::optional<std::string> InputFiles::guess_include_folder(const Include& include) const {
  const std::string ending = "/" + include.name;
  std::vector<std::string> candidates;
  for (const fs::path& file : listed) {
    const std::string& path = file.native();
    if (path.ends_with(ending)) {
      candidates.push_back(path.substr(0, path.size() - ending.size()));
    }
  }
  if (candidates.size() != 1) {
    return std::nullopt;
  }
  // <time.h> means the system's header, even if the project has a file of that name.
  if (!include.is_quoted && fs::exists("/usr/include" + ending)) {
    return std::nullopt;
  }
  return candidates.front();
}

}  // namespace assay::port
