// The redactor's handling of hosts, users and paths, whose names it remembers.
#include "base/host.hpp"
#include "base/text.hpp"
#include "evidence/redact/pattern.hpp"
#include "evidence/redact/redactor.hpp"

#include <algorithm>
#include <array>

namespace assay::evidence {
namespace {

constexpr auto stock_names = std::to_array<std::string_view>(
    {"root",    "user", "host",   "localhost", "node",    "none",  "null",
     "admin",   "test", "runner", "build",     "builder", "main",  "data",
     "default", "work", "worker", "linux",     "ubuntu",  "debian"});

constexpr auto words_of_profiles =
    std::to_array<std::string_view>({"cuda", "rocm", "hip", "amd", "nvidia", "gpu", "cpu", "device",
                                     "kernel", "stream", "name", "python", "torch", "assay"});

bool is_digits_and_dots(std::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789.") == std::string_view::npos;
}

bool is_placeholder(std::string_view word) {
  static const Pattern placeholder(R"((host|user|value|secret)-\d+)");
  return placeholder.matches_all_of(word);
}

/// Whether a name says nothing of whose machine it is, and means something else in a profile or a
/// program. Such a name is replaced only where it is labelled.
bool is_common_word(std::string_view word) {
  static const Pattern architecture_or_placeholder(R"(gfx\w+|sm_?\d+|(host|user)-\d+)");
  constexpr std::size_t shortest_telling_name = 3;
  if (word.size() < shortest_telling_name || is_digits_and_dots(word)) {
    return true;
  }
  const std::string lower = lower_case(word);
  return std::ranges::count(stock_names, lower) > 0 ||
         std::ranges::count(words_of_profiles, lower) > 0 ||
         architecture_or_placeholder.matches_all_of(lower);
}

bool could_be_identifier(std::string_view word) {
  return word.find_first_of("-.") == std::string_view::npos;
}

}  // namespace

Redactor::Redactor() {
  if (const std::string machine = host::machine_name(); !is_common_word(machine)) {
    name(Private::host, machine);
  }
  if (const std::string user = host::user_name(); !is_common_word(user)) {
    name(Private::user, user);
  }
}

std::string Redactor::name(Private kind, std::string_view value) {
  if (is_placeholder(value)) {
    return std::string(value);
  }
  if (is_digits_and_dots(value)) {
    return placeholders_.word(Family::address, value);
  }
  if (kind != Private::host) {
    std::string user = placeholders_.word(Family::user, value);
    if (!is_common_word(value)) {
      names_.add(value, user);
    }
    return user;
  }
  // A host is the same with or without its domain.
  const std::string_view short_name = value.substr(0, value.find('.'));
  std::string machine = placeholders_.word(Family::host, short_name);
  for (const std::string_view form : {value, short_name}) {
    const bool is_new = !is_common_word(form) && names_.add(form, machine);
    if (is_new && !could_be_identifier(form)) {
      hosts_unlike_code_.add(form, machine);
    }
  }
  return machine;
}

std::string Redactor::path(std::string_view absolute) {
  static const Pattern owner_of_home(R"([/\\](?:home\d*|[Uu]sers?)[/\\]+([^/\\]+))");
  if (const auto owner = owner_of_home.first_group_in(absolute)) {
    name(Private::user, *owner);
  }
  const std::size_t last_slash = absolute.find_last_of("/\\");
  const std::string_view folder = absolute.substr(0, last_slash);
  const std::string placeholder = placeholders_.word(Family::path, folder);
  if (contains(folder, " ")) {
    spaced_folders_.add(folder, placeholder);
  }
  return placeholder + "/" + file_name(absolute.substr(last_slash + 1));
}

std::string Redactor::file_name(std::string_view name) {
  static const Pattern possible_id(R"((?:^|[^[:alnum:]]|pid)(\d{3,}))");
  return possible_id.replace_groups(names_.replace_in(name), [&](std::string_view digits) {
    return placeholders_.is_known_process_id(digits) ? placeholders_.process_id(digits)
                                                     : std::string(digits);
  });
}

}  // namespace assay::evidence
