// The straight translation: names and headers, and nothing else.
#pragma once

#include "base/enum_names.hpp"
#include "base/files.hpp"
#include "port/source/project.hpp"
#include "record/port.hpp"
#include "record/terms.hpp"

namespace assay::port {

struct Translation {
  Files files;
  std::string translator;  ///< Several, if one could not do every file.
  std::vector<UnmappedName> unmapped;
  std::vector<std::string> notices;
};

/// Leaves strings, comments and the lines' numbers alone.
Files translate_names(const Sources& sources);

/// With none `wanted`, the first that is installed. `tree` holds a copy of `files`.
Translation translate(const Files& files, const Project& project, const fs::path& tree,
                      std::optional<Translator> wanted);

/// A translator may have put HIP's header above a line.
unsigned line_before_translation(const std::string& original, const std::string& translated,
                                 unsigned line);

/// CMake's text, with the HIP language in place of CUDA.
std::string translate_cmake(const std::string& text, const std::string& architecture);

}  // namespace assay::port
