#pragma once

#include "base/process.hpp"
#include "compile/compiler.hpp"

#include <string>

namespace assay::compile {

/// The flags that turn a kernel file into a loadable module.
struct Recipe {
  Command flags;
  Command link_inputs;  ///< Libraries, objects and further sources.
  bool is_unoptimised = false;
};

/// Adds what a module needs to the user's flags, and defaults only where those are silent.
/// `architecture` is the GPU's, such as "sm_90", or empty if there is none.
Recipe make_recipe(Language language, const Command& user_flags, const std::string& architecture);

/// Those of the flags that name headers' folders and macros, each as an option and then its value.
/// A GPU toolkit's own folders are left out. Relative paths start at `folder`.
Command preprocessor_flags_in(const Command& flags, const fs::path& folder);

/// Anchors relative -I, -L and -isystem paths at `folder`, so the compiler may run elsewhere.
Command with_absolute_paths(Command flags, const fs::path& folder);

}  // namespace assay::compile
