#pragma once

#include "base/files.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace assay::toolchain {

enum class Language : std::uint8_t { cxx, cuda, hip };

/// By the file's extension.
std::optional<Language> language_of(const fs::path& file);

struct Compiler {
  Language language = Language::cxx;
  fs::path path;
  std::string version;
};

/// Honours CXX and CUDACXX. Throws, with the way to get one, if there is none.
Compiler find_compiler(Language language);

}  // namespace assay::toolchain
