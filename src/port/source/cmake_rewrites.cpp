#include "port/source/cmake_rewrites.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace assay::port {

std::string apply_cmake_rewrites(std::string text, std::span<const CMakeRewrite> rewrites) {
  for (const CMakeRewrite& rewrite : rewrites) {
    // Latin-1 takes any bytes, and a build file need not be UTF-8.
    RE2::GlobalReplace(&text, RE2(rewrite.pattern, RE2::Latin1), rewrite.replacement);
  }
  return text;
}

CMakeRewrite enable_instead_of_cuda(const std::string& language) {
  // The first argument of project() is a name, which stays even if it is CUDA.
  constexpr std::string_view project_and_name = R"(project\s*\(\s*[^\s)]+\s)";
  constexpr std::string_view language_command = R"((?:enable|check)_language\s*\()";
  constexpr std::string_view earlier_arguments = R"([^)]*?)";
  return {fmt::format(R"((?i)\b((?:{}|{}){})\bCUDA\b)", project_and_name, language_command,
                      earlier_arguments),
          R"(\1)" + language};
}

CMakeRewrite drop_cuda_command_prefix() {
  return {R"((?i)\bcuda_(add_executable|add_library|include_directories)\b)", R"(\1)"};
}

}  // namespace assay::port
