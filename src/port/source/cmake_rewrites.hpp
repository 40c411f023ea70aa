// Edits to CMake's text by regular expression, both to read a CUDA project and to translate it.
#pragma once

#include <span>
#include <string>

namespace assay::port {

struct CMakeRewrite {
  std::string pattern;      ///< In RE2's syntax. (?i) is for commands, whose case CMake ignores.
  std::string replacement;  ///< \1 is the first group.
};

/// Applies the rewrites in order, each to the result of the one before.
std::string apply_cmake_rewrites(std::string text, std::span<const CMakeRewrite> rewrites);

/// Puts `language` for CUDA in project(), enable_language() and check_language().
CMakeRewrite enable_instead_of_cuda(const std::string& language);

/// FindCUDA's commands become CMake's own: cuda_add_executable becomes add_executable.
CMakeRewrite drop_cuda_command_prefix();

}  // namespace assay::port
