#pragma once

#include "port/source/platform.hpp"
#include "port/source/text.hpp"
#include "port/syntax/code.hpp"

namespace assay::port {

inline Place place_of(const SourceText& source, std::size_t index) {
  return {source.file(), source[index].line};
}

/// What the rules read: one translated program, as tokens and as a syntax tree. The tree has types
/// and values. The tokens also show macros, directives and code that clang rejected.
struct Study {
  const Platform& target;
  const Sources& sources;                ///< Of the whole project.
  std::vector<const SourceText*> files;  ///< Those of this program.
  Code code;
  std::vector<Diagnostic> diagnostics;

  /// Lines that #if leaves out of the device pass, with __CUDA_ARCH__ defined and without it.
  std::set<Place> skipped_on_nvidia;
  std::set<Place> skipped_on_amd;

  /// Lines that #if will leave out of the repaired port. Nothing on them is a hazard.
  std::set<Place> dead;

  /// Null for a file that is not the user's, and so cannot be edited.
  [[nodiscard]] const SourceText* source_at(const Place& place) const {
    const auto found = sources.find(place.file);
    return found != sources.end() ? &found->second : nullptr;
  }

  /// Calls `visit(source, index)` for each token that is not on a dead line.
  template <class Visit>
  void for_each_token(const Visit& visit) const {
    for (const SourceText* source : files) {
      for (std::size_t index = 0; index < source->size(); ++index) {
        if (!dead.contains(place_of(*source, index))) {
          visit(*source, index);
        }
      }
    }
  }

  /// Calls `visit(source, include)` for each #include that is not on a dead line.
  template <class Visit>
  void for_each_include(const Visit& visit) const {
    for (const SourceText* source : files) {
      for (const Include& include : source->includes()) {
        if (!dead.contains(place_of(*source, include.tokens.begin))) {
          visit(*source, include);
        }
      }
    }
  }
};

}  // namespace assay::port
