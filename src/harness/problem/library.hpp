#pragma once

#include "harness/problem/declaration.hpp"

#include <map>
#include <string>
#include <vector>

namespace assay {

/// A user's compiled kernel file.
struct UserModule {
  std::string path;
  std::string source;
  std::string revision;      ///< Of --against, or empty.
  std::string earlier_path;  ///< The file as it was then, compiled.

  bool operator==(const UserModule&) const = default;
};

/// A problem, and the users' files that define or extend it.
struct Subject {
  std::string problem;
  bool is_built_in = true;
  std::vector<UserModule> modules;
};

/// Loads compiled kernel files, the built-in ones included, and finds their problems.
class Library {
 public:
  /// The built-in GPU variants are those that were compiled for this device.
  explicit Library(const DeviceInfo& device);

  /// Those that Assay uses only for its own measurements are left out.
  std::vector<std::string> built_in_names();

  /// The built-in problems that run when none is named.
  std::vector<Subject> default_subjects();

  /// Throws, with the names there are, unless `name` is a built-in problem.
  Subject built_in(const std::string& name);

  /// One for each problem that the file defines or extends. Its own hide built-ins of the name.
  std::vector<Subject> subjects_of(const UserModule& module);

  /// The definition first.
  std::vector<Body> bodies_of(const Subject& subject);

 private:
  using Blocks = std::vector<const detail::Block*>;

  const Blocks& blocks_of(const std::string& path);
  Blocks built_in_blocks();

  std::string gpu_module_;
  std::map<std::string, Blocks> loaded_;
};

}  // namespace assay
