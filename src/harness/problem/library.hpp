#pragma once

#include "harness/problem/candidates.hpp"
#include "harness/problem/python_host.hpp"

#include <map>
#include <string>
#include <vector>

namespace assay {

/// A user's compiled kernel file, or a Python file.
struct UserModule {
  std::string path;
  std::string source;
  std::string revision;      ///< Of --against, or empty.
  std::string earlier_path;  ///< The file as it was then, compiled.
  bool is_python = false;

  bool operator==(const UserModule&) const = default;
};

/// A problem, and the users' files that define or extend it.
struct Subject {
  std::string problem;
  bool is_built_in = true;
  std::vector<UserModule> modules;  ///< Unless it is built in, the first defines it.
  std::vector<Candidate> candidates;

  [[nodiscard]] bool is_python() const {
    return !is_built_in && !modules.empty() && modules.front().is_python;
  }
};

/// Loads compiled kernel files, the built-in ones included, and finds their problems.
class Library {
 public:
  /// The built-in GPU variants are those that were compiled for this device.
  /// `python` is null in a process that has no interpreter.
  explicit Library(const DeviceInfo& device, PythonHost* python = nullptr);

  /// Those that Assay uses only for its own measurements are left out.
  std::vector<std::string> built_in_names();

  /// The built-in problems that run when none is named.
  std::vector<Subject> default_subjects();

  /// Throws, with the names there are, unless `name` is a built-in problem.
  Subject built_in(const std::string& name);

  /// One for each problem that the file defines or extends. Its own hide those of the same name
  /// among `earlier`, which are in the order that they were named, and those hide the built-in
  /// ones.
  std::vector<Subject> subjects_of(const UserModule& module,
                                   const std::vector<Subject>& earlier = {});

  /// The definition first.
  std::vector<Body> bodies_of(const Subject& subject);

 private:
  using Blocks = std::vector<ProblemBlock>;

  const Blocks& compiled_blocks(const std::string& path);
  Blocks present_blocks(const UserModule& module);
  Blocks earlier_blocks(const UserModule& module);
  Blocks built_in_blocks();
  Subject extended_by(const UserModule& module, const std::string& problem,
                      const std::vector<Subject>& earlier);
  PythonHost& python();

  PythonHost* python_;
  std::string gpu_module_;
  std::map<std::string, Blocks> loaded_;
};

}  // namespace assay
