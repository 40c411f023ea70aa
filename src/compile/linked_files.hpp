// Which of the user's files a kernel file is linked with.
#pragma once

#include "compile/recipe.hpp"
#include "record/environment.hpp"

namespace assay::compile {

/// Whether one of a recipe's link inputs must be compiled, unlike an object or a library.
bool is_further_source(const std::string& link_input);

/// The folders that -L names, in order.
Command library_folders_in(const Command& flags);

/// The files that a flag such as -lm may mean, the preferred first. None for any other word.
std::vector<std::string> library_names_of(const std::string& flag);

/// The further sources, objects and libraries that the recipe names by a path, or by -l in a folder
/// of -L, in the order of linking. The system's and a GPU toolkit's are left out, and so is what
/// does not exist. Relative paths start at `folder`.
std::vector<FileHash> hash_linked_files(const Recipe& recipe, const fs::path& folder);

}  // namespace assay::compile
