// The redactor's passes over free text. text_rules.cpp says what each finds, and this file what
// takes its place.
#include "evidence/redact/redactor.hpp"
#include "evidence/redact/text_rules.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::evidence {
namespace {

std::string replace_found(Search search, std::string_view text, const Pattern::Replace& replace) {
  return pattern_for(search).replace_groups(text, replace);
}

/// NAME=value, NAME="value", or NAME': 'value from a Python dictionary.
struct Assignment {
  std::string_view name;
  std::string_view name_and_sign;
  std::string value;
};

Assignment split_assignment(std::string_view text) {
  constexpr std::string_view dictionary_sign = "': '";
  const std::size_t name_end = text.find_first_of("='");
  const std::size_t value_start = name_end + (text[name_end] == '=' ? 1 : dictionary_sign.size());
  std::string value(text.substr(value_start));
  std::erase(value, '"');
  return {text.substr(0, name_end), text.substr(0, value_start), std::move(value)};
}

/// A GPU has the same UUID whether or not a tool writes GPU- or MIG- before it.
std::string_view without_device_prefix(std::string_view uuid) {
  const bool has_prefix = uuid.starts_with("GPU-") || uuid.starts_with("MIG-");
  return has_prefix ? uuid.substr(uuid.find('-') + 1) : uuid;
}

/// Enough to hold a label. `part` is a view of `text`.
std::string_view text_just_before(std::string_view part, std::string_view text) {
  constexpr std::size_t longest_label = 24;
  const auto start = static_cast<std::size_t>(part.data() - text.data());
  const std::size_t length = std::min(longest_label, start);
  return text.substr(start - length, length);
}

bool is_ipv4_address(std::string_view number, std::string_view before) {
  static const Pattern four_octets(R"((?:{octet}\.){3}{octet})");
  static const Pattern version_label(R"((?i)(version|release|driver|cublas|cudnn)[ :="]*$)");
  if (!four_octets.matches_all_of(number) || version_label.occurs_in(before)) {
    return false;
  }
  // A German profile writes a count as 1.234.200.100, so that shape needs more evidence.
  static const Pattern grouped_thousands(R"(\d+(\.\d{3}){3})");
  static const Pattern address_label(
      R"((?i)(\bip\w*|addr\w*|host|inet|from|to|at|on|@|//)[ :=<]*$)");
  return !grouped_thousands.matches_all_of(number) || number.starts_with("192.168.") ||
         address_label.occurs_in(before);
}

}  // namespace

std::string Redactor::without_variables(std::string_view text) {
  const std::string without_dumps =
      replace_found(Search::environment_dump, text, [](std::string_view) { return ""; });
  return replace_found(Search::variable, without_dumps, [&](std::string_view found) {
    const Assignment assignment = split_assignment(found);
    const Private kind = private_kind_of(assignment.name);
    const std::string start(assignment.name_and_sign);
    if ((kind == Private::host || kind == Private::user) && !assignment.value.empty()) {
      return start + name(kind, assignment.value);
    }
    return start + placeholders_.word(Family::value, assignment.value);
  });
}

std::string Redactor::without_slurm_details(std::string_view options) {
  const std::string without_account = replace_found(
      Search::slurm_account, options,
      [&](std::string_view account) { return placeholders_.word(Family::account, account); });
  return replace_found(Search::slurm_nodes, without_account,
                       [&](std::string_view nodes) { return name(Private::host, nodes); });
}

std::string Redactor::without_tokens(std::string_view text) {
  return replace_found(Search::token, text, [&](std::string_view token) {
    return placeholders_.word(Family::secret, token);
  });
}

std::string Redactor::without_labelled_secrets(std::string_view text) {
  return replace_found(Search::labelled_secret, text, [&](std::string_view secret) {
    const bool is_from_earlier_pass = secret.starts_with("secret-") || secret.starts_with("value-");
    return is_from_earlier_pass ? std::string(secret) : placeholders_.word(Family::secret, secret);
  });
}

std::string Redactor::without_labelled_names(std::string_view text) {
  const std::string without_users = replace_found(
      Search::user, text, [&](std::string_view user) { return name(Private::user, user); });
  return replace_found(Search::host, without_users,
                       [&](std::string_view machine) { return name(Private::host, machine); });
}

std::string Redactor::without_process_ids(std::string_view text) {
  const auto new_id = [&](std::string_view digits) { return placeholders_.process_id(digits); };
  const std::string without_processes = replace_found(Search::process, text, new_id);
  return replace_found(Search::nccl_thread, without_processes, new_id);
}

std::string Redactor::without_addresses(std::string_view text) {
  std::string result = replace_found(Search::uuid, text, [&](std::string_view uuid) {
    return placeholders_.word(Family::uuid, without_device_prefix(uuid));
  });
  result = replace_found(Search::memory_address, result, [&](std::string_view address) {
    return fmt::format("{:#x}", placeholders_.ordinal(Family::memory, address));
  });
  return replace_found(Search::network_address, result, [&](std::string_view address) {
    return placeholders_.word(Family::address, address);
  });
}

std::string Redactor::without_ipv4_addresses(std::string_view text) {
  return replace_found(Search::dotted_number, text, [&](std::string_view found) {
    const std::string_view number = found.substr(0, found.find(','));
    if (!is_ipv4_address(number, text_just_before(found, text))) {
      return std::string(found);
    }
    return placeholders_.word(Family::address, number) + std::string(found.substr(number.size()));
  });
}

std::string Redactor::without_paths(std::string_view text) {
  const auto new_path = [&](std::string_view found) {
    return found.starts_with("/dev/") ? std::string(found) : path(found);
  };
  std::string result = replace_found(Search::quoted_path, text, new_path);
  result = spaced_folders_.replace_in(result);
  return replace_found(Search::bare_path, result, new_path);
}

// Wider things go first: a variable may hold a token, and a URL's password looks like an e-mail
// address. Known names go last, since every pass before may learn one.
std::string Redactor::text(std::string_view prose) {
  std::string result = without_variables(without_terminal_codes(prose));
  result = replace_found(Search::slurm_options, result,
                         [&](std::string_view options) { return without_slurm_details(options); });
  result = without_tokens(result);
  result = without_labelled_secrets(result);
  result = without_labelled_names(result);
  result = without_process_ids(result);
  result = without_addresses(result);
  result = without_ipv4_addresses(result);
  result = without_paths(result);
  return names_.replace_in(result);
}

std::string Redactor::source(std::string_view code) {
  std::string result = without_tokens(code);
  result = replace_found(Search::home_in_source, result,
                         [&](std::string_view home) { return path(home); });
  return hosts_unlike_code_.replace_in(result);
}

std::string Redactor::argument(std::string_view option, std::string_view word) {
  std::string alone = field(Private::no, word);
  if (alone != word) {
    return alone;
  }
  const std::string start = text(option) + " ";
  const std::string together = text(fmt::format("{} {}", option, word));
  return together.starts_with(start) ? together.substr(start.size()) : alone;
}

}  // namespace assay::evidence
