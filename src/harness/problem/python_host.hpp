// How the harness reaches problems that are written in Python. The module assay._engine provides
// it, so the library itself needs no Python.
#pragma once

#include "device/device.hpp"
#include "harness/problem/declaration.hpp"

#include <optional>
#include <string>
#include <vector>

namespace assay {

/// One ASSAY_PROBLEM or ASSAY_EXTEND, or its like in a Python file.
struct ProblemBlock {
  /// Empty for a KernelBench solution, which extends the problem that was named before it.
  std::string problem;
  detail::BlockKind kind = detail::BlockKind::extension;
  std::function<void(Declaration&)> declare;

  [[nodiscard]] bool defines() const { return kind != detail::BlockKind::extension; }
};

/// The user's code that a Python problem runs.
struct PythonCode {
  std::string versions;            ///< Of Python, and of the tensor libraries in use.
  std::vector<std::string> files;  ///< The user's own modules that were imported.
};

/// Ctrl-C, met in Python code. It is no std::exception, so no step takes it for a variant's
/// failure.
struct PythonInterrupt {};

class PythonHost {
 public:
  PythonHost() = default;
  PythonHost(const PythonHost&) = delete;
  PythonHost& operator=(const PythonHost&) = delete;
  virtual ~PythonHost() = default;

  /// The device of all the problems that follow.
  virtual void attach(Device& device) = 0;

  /// `present_path` is given for an earlier revision of that file, which adds only its variants.
  virtual std::vector<ProblemBlock> blocks_of(const std::string& path,
                                              const std::optional<std::string>& present_path) = 0;

  virtual PythonCode code_of(const std::string& path) = 0;
};

}  // namespace assay
