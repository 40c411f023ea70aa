#pragma once

#include "base/layout.hpp"
#include "base/text.hpp"
#include "port/verify/build.hpp"
#include "support/files.hpp"

#include <map>

namespace assay::test {

inline std::string port_fixture(const std::string& name) {
  return source_path("tests/fixtures/port/" + name);
}

inline bool has_libclang() { return fs::exists(layout::module("syntax-clang")); }

inline bool can_compile_for_amd() {
  try {
    return !port::amd_toolchain().compiler.empty();
  } catch (const Error&) {
    return false;
  }
}

/// The words after `marker`, by the number of each line that has it.
inline std::map<unsigned, std::set<std::string>> marked_lines(const std::string& text,
                                                              std::string_view marker) {
  std::map<unsigned, std::set<std::string>> marks;
  for (std::size_t at = text.find(marker); at != std::string::npos;
       at = text.find(marker, at + 1)) {
    const auto words =
        split(text.substr(at + marker.size(), text.find('\n', at) - at - marker.size()), " ");
    marks[1 + std::ranges::count(text.substr(0, at), '\n')] = {words.begin(), words.end()};
  }
  return marks;
}

}  // namespace assay::test
