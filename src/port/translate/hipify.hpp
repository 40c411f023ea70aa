// Runs AMD's own translators, hipify-clang and hipify-perl.
#pragma once

#include "port/source/project.hpp"
#include "record/port.hpp"
#include "record/terms.hpp"

namespace assay::port {

struct Hipify {
  Translator translator;
  fs::path program;
};

/// Looks on the PATH, and then in ROCm's folder.
std::optional<Hipify> find_hipify(Translator translator);

/// The translations of those of `files` that hipify succeeds on. `tree` is a folder that holds a
/// copy of `sources`.
Files run_hipify(const Hipify& hipify, const std::vector<std::string>& files, const fs::path& tree,
                 const Project& project, const Sources& sources);

}  // namespace assay::port
