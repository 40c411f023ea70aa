// Replaces what identifies a person or a machine. docs/evidence.md lists what that is.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

namespace assay::evidence {

/// What a field holds, going by its name.
enum class Private : std::uint8_t {
  no,
  term,  ///< One of a format's own words, which a host or a user may be named after.
  host,
  user,
  process,
  packed_process,
  address,
  identifier,
  secret,
  environment,
  path
};

Private private_kind_of(std::string_view field_name);

/// The same value always gets the same placeholder. A name that is recognised in one place is
/// replaced in all that come later, so give it everything twice and keep the second result.
class Redactor {
 public:
  /// Knows this machine's name and its user's from the start.
  Redactor();

  [[nodiscard]] std::string text(std::string_view prose);

  /// Only tokens, home folders and host names: the rest could be part of the program.
  [[nodiscard]] std::string source(std::string_view code);

  /// A file's relative path, which may hold a host's name or a process id.
  [[nodiscard]] std::string file_name(std::string_view name);

  /// A number stays a number.
  [[nodiscard]] std::string field(Private kind, std::string_view value);
  [[nodiscard]] std::int64_t number(Private kind, std::int64_t value);

 private:
  struct Name {
    std::string placeholder;
    bool is_host = false;
  };

  std::size_t ordinal(std::string_view family, std::string_view value);
  std::string placeholder(std::string_view family, std::string_view value);
  std::string name(Private kind, std::string_view value);
  std::string path(std::string_view absolute);
  std::int64_t process_id(std::int64_t id);
  std::string process_id(std::string_view digits);

  std::string without_secrets(std::string_view text);
  std::string without_variables(std::string_view text);
  std::string without_labelled(std::string_view text);
  std::string without_addresses(std::string_view text);
  std::string without_paths(std::string_view text);
  [[nodiscard]] std::string without_names(std::string_view text, bool only_hosts) const;

  std::map<std::string, std::unordered_map<std::string, std::size_t>, std::less<>> ordinals_;
  std::map<std::string, Name, std::less<>> names_;
  std::map<std::string, std::string, std::less<>> spaced_folders_;
};

}  // namespace assay::evidence
