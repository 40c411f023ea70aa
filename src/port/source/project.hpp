// What there is to port: files, and how they become programs.
#pragma once

#include "base/files.hpp"
#include "base/process.hpp"
#include "port/source/text.hpp"

#include <set>

namespace assay::port {

/// A file that a compiler is run on.
struct Unit {
  std::string file;
  bool has_device_code = false;

  /// About headers, macros and the standard. Paths within the project start at its root.
  Command flags;
};

struct Program {
  std::string name;
  std::vector<Unit> units;
  std::vector<Unit> modules;  ///< Device code that it loads while it runs.
  Command libraries;          ///< By their CUDA names.
  bool has_main = true;
  bool is_guessed = false;  ///< No build says which files it is made of.
};

/// All paths are relative to a root that holds the input and the headers that it includes.
struct Project {
  std::string folder;  ///< The one that the user named, where programs run.
  std::vector<Program> programs;
  std::set<std::string> sources;
};

struct ProjectRequest {
  std::vector<fs::path> paths;  ///< Files, or one folder, CMakeLists.txt or compile_commands.json.
  Command flags;                ///< For every file. Relative paths start at the current folder.
  fs::path output;              ///< Never part of the input.
};

struct ProjectInput {
  Project project;
  fs::path root;
  Files sources;
  std::set<std::string> other_files;
  std::vector<std::string> errors;  ///< Of files that were left out.
  std::vector<std::string> notices;
};

/// Reads the input, and changes nothing in it.
ProjectInput find_project(const ProjectRequest& request);

/// A unit's file and those of `sources` that it includes, in any branch.
std::set<std::string> files_of(const Unit& unit, const Sources& sources);
std::set<std::string> files_of(const Program& program, const Sources& sources);

/// Those files of a copy of the project that a compiler might read.
Files read_source_files(const fs::path& folder, const Project& project);

bool is_cmake_file(const fs::path& file);

}  // namespace assay::port
