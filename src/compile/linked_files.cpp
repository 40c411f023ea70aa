#include "compile/linked_files.hpp"

#include <algorithm>

namespace assay::compile {
namespace {

bool is_systems_library(const fs::path& file) {
  return is_within(file, "/usr/lib") || is_within(file, "/usr/lib64") || is_within(file, "/lib") ||
         is_within(file, "/lib64");
}

/// It takes both a vendor's name and a vendor's runtime beside it: a user's library may have
/// either.
bool is_toolkits_library(const fs::path& file) {
  const std::string name = file.filename();
  bool has_vendors_name = false;
  for (const char* start :
       {"libcu", "libnv", "libnpp", "libnccl", "libamd", "libhip", "libhsa", "libroc", "librccl"}) {
    has_vendors_name = has_vendors_name || name.starts_with(start);
  }
  bool lies_by_runtime = false;
  for (const char* runtime :
       {"libcudart.so", "libcudart_static.a", "libcuda.so", "libamdhip64.so"}) {
    std::error_code ignored;
    lies_by_runtime = lies_by_runtime || fs::exists(file.parent_path() / runtime, ignored);
  }
  return has_vendors_name && lies_by_runtime;
}

/// As the linker searches: the first folder that has the library under any of its names wins.
std::optional<fs::path> find_link_input(const std::string& input, const Command& library_folders,
                                        const fs::path& folder) {
  std::vector<fs::path> candidates;
  if (!input.starts_with('-')) {
    candidates.push_back(folder / input);
  }
  for (const std::string& library_folder : library_folders) {
    for (const std::string& name : library_names_of(input)) {
      candidates.push_back(folder / library_folder / name);
    }
  }
  for (const fs::path& file : candidates) {
    if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
      // libx.so is often a link, and keeps its own name, since it may be pointed elsewhere.
      return fs::canonical(fs::absolute(file).parent_path()) / file.filename();
    }
  }
  return std::nullopt;
}

}  // namespace

bool is_further_source(const std::string& link_input) {
  return !link_input.starts_with('-') && language_of(link_input).has_value();
}

Command library_folders_in(const Command& flags) {
  Command folders;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    if (flags[index] == "-L" && index + 1 < flags.size()) {
      folders.push_back(flags[++index]);
    } else if (flags[index].starts_with("-L") && flags[index].size() > 2) {
      folders.push_back(flags[index].substr(2));
    }
  }
  return folders;
}

std::vector<std::string> library_names_of(const std::string& flag) {
  if (flag.starts_with("-l:")) {
    return {flag.substr(3)};
  }
  if (flag.starts_with("-l")) {
    return {"lib" + flag.substr(2) + ".so", "lib" + flag.substr(2) + ".a"};
  }
  return {};
}

std::vector<FileHash> hash_linked_files(const Recipe& recipe, const fs::path& folder) {
  const Command library_folders = library_folders_in(recipe.flags);
  std::vector<FileHash> files;
  for (const std::string& input : recipe.link_inputs) {
    const std::optional<fs::path> file = find_link_input(input, library_folders, folder);
    if (!file || std::ranges::count(files, file->string(), &FileHash::path) > 0) {
      continue;
    }
    if (is_further_source(input) || (!is_systems_library(*file) && !is_toolkits_library(*file))) {
      files.push_back({*file, sha256_of_file(*file)});
    }
  }
  return files;
}

}  // namespace assay::compile
