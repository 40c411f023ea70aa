// Replaces what identifies a person or a machine. docs/evidence.md lists what that is.
#pragma once

#include "evidence/redact/field_rules.hpp"
#include "evidence/redact/known_words.hpp"
#include "evidence/redact/placeholders.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace assay::evidence {

/// The same value always gets the same placeholder. A name that is recognised in one place is
/// replaced in all that come later, so give it everything twice and keep the second result.
class Redactor {
 public:
  /// Knows this machine's name and its user's from the start.
  Redactor();

  [[nodiscard]] std::string text(std::string_view prose);

  /// Only tokens, home folders and host names: the rest could be part of the program.
  [[nodiscard]] std::string source(std::string_view code);

  /// A word of a command, which the option before it may give away, as --token does.
  [[nodiscard]] std::string argument(std::string_view option, std::string_view word);

  /// A file's relative path, which may hold a host's name or a process id.
  [[nodiscard]] std::string file_name(std::string_view name);

  /// A number stays a number.
  [[nodiscard]] std::string field(Private kind, std::string_view written);
  [[nodiscard]] std::int64_t number(Private kind, std::int64_t value);

 private:
  // Each gives the placeholder for a whole value, and remembers the names in it. In names.cpp.
  std::string name(Private kind, std::string_view value);
  std::string path(std::string_view absolute);

  // The passes over a text, in text.cpp.
  std::string without_variables(std::string_view text);
  std::string without_slurm_details(std::string_view options);
  std::string without_tokens(std::string_view text);
  std::string without_labelled_secrets(std::string_view text);
  std::string without_labelled_names(std::string_view text);
  std::string without_process_ids(std::string_view text);
  std::string without_addresses(std::string_view text);
  std::string without_ipv4_addresses(std::string_view text);
  std::string without_paths(std::string_view text);

  Placeholders placeholders_;
  KnownWords names_;
  KnownWords hosts_unlike_code_;  ///< Those of `names_` that cannot be an identifier in a program.
  KnownWords spaced_folders_;     ///< Outside quotes, no pattern can tell where they end.
};

}  // namespace assay::evidence
