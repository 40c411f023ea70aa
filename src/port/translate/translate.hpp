// The straight translation: names and headers, and nothing else.
#pragma once

#include "base/enum_names.hpp"
#include "base/files.hpp"
#include "port/source/project.hpp"
#include "port/translate/built_in.hpp"
#include "record/port.hpp"
#include "record/terms.hpp"

namespace assay::port {

struct Translation {
  Files files;
  std::string translator;  ///< Such as "hipify-perl", or "hipify-perl, then built-in".
  std::vector<UnmappedName> unmapped;
  std::vector<std::string> notices;
};

/// Each file goes to hipify-clang, then hipify-perl, then the built-in translator, until one
/// succeeds. `wanted` rules out the hipify programs that it does not name. `tree` is a folder that
/// holds a copy of `files`.
Translation translate(const Files& files, const Project& project, const fs::path& tree,
                      std::optional<Translator> wanted);

/// Traces a line of the translation back to the original. hipify adds an #include of HIP's header,
/// which moves the lines below it.
unsigned line_before_translation(const std::string& original, const std::string& translated,
                                 unsigned line);

/// CMake's text, with the HIP language in place of CUDA.
std::string translate_cmake(const std::string& text, const std::string& architecture);

}  // namespace assay::port
