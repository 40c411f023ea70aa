#pragma once

#include "base/files.hpp"
#include "base/process.hpp"

namespace assay::compile {

/// How a project compiles a file.
struct ProjectFlags {
  fs::path folder;  ///< Relative paths in the flags start here.
  Command flags;
};

/// Reads compile_commands.json, given it or its folder. A file that is not listed takes the flags
/// of the nearest listed one, of its own language if there is one. From another language's entry
/// only include paths and macros carry over.
ProjectFlags flags_from_database(const fs::path& build, const fs::path& source);

struct DatabaseEntry : ProjectFlags {
  fs::path file;
  std::string target;  ///< CMake's, if the object's path tells it.
};

/// Every entry of compile_commands.json, given it or its folder.
std::vector<DatabaseEntry> entries_of_database(const fs::path& build);

}  // namespace assay::compile
