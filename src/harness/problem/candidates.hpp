// A tunable variant in one configuration is a variant of its own.
#pragma once

#include "harness/problem/declaration.hpp"

namespace assay {

struct Candidate {
  std::string variant;
  Configuration config;

  /// If it sets macros: the variant's file as it was compiled with them, and that file's source.
  std::optional<std::string> module_path;
  std::string source;

  /// "mine[block=256]".
  [[nodiscard]] std::string name() const {
    return variant + "[" + configuration_text(config) + "]";
  }
};

/// Gives each variant that has a space the first configuration that its constraint allows.
void configure_by_default(Declaration& declaration);

/// Throws, naming the configuration, if the constraint does.
bool is_allowed(const DeclaredVariant& variant, const Configuration& config);

/// `revision` is the label of the bodies of the candidate's own module, or empty if it has none.
void add_candidate(Declaration& declaration, const Candidate& candidate,
                   const std::string& revision);

}  // namespace assay
