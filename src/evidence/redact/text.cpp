#include "evidence/redact/redactor.hpp"

#include "base/host.hpp"
#include "base/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace assay::evidence {
namespace {

// Above any id that Linux gives, and within the 24 bits that Nsight Systems packs one into.
constexpr std::int64_t first_process_id = 5'000'000;
constexpr int process_id_bits = 24;

// In Chrome's format, ids below this are devices and streams.
constexpr std::int64_t least_private_id = 64;

constexpr std::size_t longest_name = 255;

struct Pattern : RE2 {
  // NOLINTNEXTLINE(google-explicit-constructor): a table lists them by their text.
  Pattern(const char* expression) : RE2(expression, RE2::Latin1) {}
};

/// Replaces the one group that took part in each match.
template <class Replace>
std::string replace_groups(std::string_view text, const RE2& pattern, const Replace& replace) {
  std::vector<re2::StringPiece> groups(pattern.NumberOfCapturingGroups() + 1);
  std::string result;
  std::size_t done = 0;
  while (done < text.size() &&
         pattern.Match({text.data(), text.size()}, done, text.size(), RE2::UNANCHORED,
                       groups.data(), static_cast<int>(groups.size()))) {
    const auto group = std::find_if(groups.begin() + 1, groups.end(),
                                    [](re2::StringPiece piece) { return !piece.empty(); });
    const auto begin = static_cast<std::size_t>(group->data() - text.data());
    result += text.substr(done, begin - done);
    result += replace(text.substr(begin, group->size()));
    done = begin + group->size();
  }
  return result += text.substr(done);
}

std::optional<std::int64_t> whole_number(std::string_view text) {
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value)
                                                                  : std::nullopt;
}

bool is_private_id(std::int64_t id) { return id <= -least_private_id || id >= least_private_id; }

bool is_all(std::string_view text, const RE2& pattern) {
  return RE2::FullMatch({text.data(), text.size()}, pattern);
}

bool is_alphanumeric(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; }

/// Replaces the longest key of `known` wherever one begins and ends at the edge of a word.
/// `replace` gives nothing for an entry that is to stay.
template <class Known, class Replace>
std::string replace_known(std::string_view text, const Known& known, const Replace& replace) {
  const auto is_edge = [&](std::size_t at) {
    return at == 0 || at == text.size() || !is_alphanumeric(text[at - 1]) ||
           !is_alphanumeric(text[at]);
  };
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; at < text.size() && !known.empty(); at = std::max(at + 1, done)) {
    std::optional<std::string> replacement;
    std::size_t length = 0;
    for (std::size_t end = at + 1; is_edge(at) && end <= text.size() && end - at <= longest_name;
         ++end) {
      if (!is_edge(end)) {
        continue;
      }
      const std::string_view start = text.substr(at, end - at);
      const auto entry = known.lower_bound(start);
      if (entry == known.end() || !entry->first.starts_with(start)) {
        break;
      }
      if (auto own = entry->first == start ? replace(*entry) : std::nullopt) {
        replacement = std::move(own);
        length = start.size();
      }
    }
    if (replacement) {
      result.append(text.substr(done, at - done)).append(*replacement);
      done = at + length;
    }
  }
  return result += text.substr(done);
}

/// Says nothing of whose machine it is, and means something else in a profile or a program.
bool is_common_word(std::string_view word) {
  static const Pattern common(
      R"((?i).?.?|[\d.]+|root|user|host|localhost|node|none|null|admin|test|runner|build|builder|main|data|default|work|worker|)"
      R"(cuda|rocm|hip|amd|nvidia|gpu|cpu|device|kernel|stream|name|python|torch|assay|linux|ubuntu|debian|gfx\w+|sm_?\d+|(host|user)-\d+)");
  return is_all(word, common);
}

}  // namespace

Private private_kind_of(std::string_view field_name) {
  using enum Private;
  static const std::array<std::pair<Pattern, Private>, 10> kinds{{
      {"kind|status|verdict|precision|scope|timer|cache|load|method|cause|reference|outcome|health|"
       "cat",
       term},
      {"host|node|.*hostname|.*node(name|list)|machine(name)?|computername|domainname|fqdn|.*"
       "submithost|"
       "masteraddr",
       host},
      {".*user(name)?|logname|login|owner", user},
      {"(end)?global[pt]id", packed_process},
      {"p?pid|tgid|tid|nid|sortindex|(parent|os|system)[pt]id|(parent)?(process|thread)id",
       process},
      {".*addr(ess)?|ptr|pointer|buslocation|pcibusid", address},
      {".*uuid|luid|machineid|uniqueid|serial(number)?", identifier},
      {".*(token|secret|passw(or)?d|apikey|accesskey|privatekey|credentials?|authorization)",
       secret},
      {"(os|process|job)?env|.*(environ|environment|env(ironment)?var(iable)?s?)", environment},
      {".*(path|dir|directory|folder)|(.*put|log)?file(name)?|cwd|executable|input|tracename",
       path},
  }};
  std::string key = lower_case(field_name.substr(0, longest_name));
  std::erase_if(key, [](char c) { return !is_alphanumeric(c); });
  for (const auto& [pattern, kind] : kinds) {
    if (is_all(key, pattern)) {
      return kind;
    }
  }
  return no;
}

Redactor::Redactor() {
  for (const auto& [kind, own] :
       {std::pair{Private::host, host::machine_name()}, {Private::user, host::user_name()}}) {
    if (!is_common_word(own)) {
      name(kind, own);
    }
  }
}

std::size_t Redactor::ordinal(std::string_view family, std::string_view value) {
  auto& known = ordinals_[std::string(family)];
  return known.try_emplace(std::string(value), known.size() + 1).first->second;
}

std::string Redactor::placeholder(std::string_view family, std::string_view value) {
  return fmt::format("{}-{}", family, ordinal(family, value));
}

std::string Redactor::name(Private kind, std::string_view value) {
  static const Pattern placed(R"((host|user|value|secret)-\d+)");
  static const Pattern dotted_number(R"([\d.]+)");
  if (is_all(value, placed)) {
    return std::string(value);
  }
  if (is_all(value, dotted_number)) {
    return placeholder("address", value);
  }
  const bool is_host = kind == Private::host;
  const std::string_view first_label = is_host ? value.substr(0, value.find('.')) : value;
  Name entry{placeholder(is_host ? "host" : "user", first_label), is_host};
  for (const std::string_view form : {value, first_label}) {
    if (!is_common_word(form) && form.size() <= longest_name) {
      names_.try_emplace(std::string(form), entry);
    }
  }
  return entry.placeholder;
}

std::string Redactor::path(std::string_view absolute) {
  static const Pattern home(R"([/\\](?:home\d*|[Uu]sers?)[/\\]+([^/\\]+))");
  if (std::string owner; RE2::PartialMatch({absolute.data(), absolute.size()}, home, &owner)) {
    name(Private::user, owner);
  }
  const std::size_t last = absolute.find_last_of("/\\");
  const std::string_view folder = absolute.substr(0, last);
  const std::string replacement = placeholder("path", folder);
  if (contains(folder, " ")) {
    spaced_folders_.try_emplace(std::string(folder), replacement);
  }
  return replacement + "/" + file_name(absolute.substr(last + 1));
}

std::string Redactor::file_name(std::string_view name) {
  static const Pattern digits(R"((?:^|[^[:alnum:]]|pid)(\d{3,}))");
  return replace_groups(without_names(name, false), digits, [&](std::string_view id) {
    return ordinals_["process"].contains(std::string(id)) ? process_id(id) : std::string(id);
  });
}

std::int64_t Redactor::process_id(std::int64_t id) {
  return is_private_id(id)
             ? first_process_id + static_cast<std::int64_t>(ordinal("process", std::to_string(id)))
             : id;
}

std::string Redactor::process_id(std::string_view digits) {
  const auto id = whole_number(digits);
  return id ? std::to_string(process_id(*id)) : std::string(digits);
}

std::int64_t Redactor::number(Private kind, std::int64_t value) {
  if (kind == Private::packed_process) {
    constexpr std::int64_t mask = (std::int64_t{1} << process_id_bits) - 1;
    const std::int64_t process = process_id(value >> process_id_bits & mask);
    return (value & ~(mask << process_id_bits | mask)) | process << process_id_bits |
           process_id(value & mask);
  }
  if (kind == Private::process) {
    return process_id(value);
  }
  return (kind == Private::address || kind == Private::identifier) && is_private_id(value)
             ? static_cast<std::int64_t>(ordinal("number", std::to_string(value)))
             : value;
}

std::string Redactor::field(Private kind, std::string_view value) {
  using enum Private;
  static const Pattern plain_name(R"([\w.\x80-\xff-]+)");
  static const Pattern plain_term(R"([a-z][a-z_-]{0,19}\d{0,2})");
  static const Pattern absolute(R"((/|[A-Za-z]:\\)[^:\n]*)");
  if (const auto whole = whole_number(value)) {
    return kind == no ? std::string(value) : std::to_string(number(kind, *whole));
  }
  if ((kind == host || kind == user) && is_all(value, plain_name)) {
    return name(kind, value);
  }
  if (kind == term && is_all(value, plain_term)) {
    return std::string(value);
  }
  if (kind == path && is_all(value, absolute)) {
    return this->path(value);
  }
  std::string replaced = text(value);
  if (kind == path) {
    return file_name(replaced);
  }
  const bool is_unrecognised = replaced == value && (kind == identifier || kind == address);
  if (value.empty() || (kind != secret && kind != environment && !is_unrecognised)) {
    return replaced;
  }
  return placeholder(kind == secret ? "secret" : "value", value);
}

std::string Redactor::without_secrets(std::string_view text) {
  static const Pattern token(
      R"(\b((?:gh[pousr]_|github_pat_|hf_|glpat-|xox[abpr]-|sk-(?:ant-|proj-)?|nvapi-|AIza)[\w-]*[A-Z\d][\w-]{12,}|(?:AKIA|ASIA)[A-Z\d]{16}|eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)|)"
      R"(\bBearer +([\w.~+/=-]{12,})|://([^/\s:@]+:[^/\s@]+)@|(-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*-----END [A-Z ]*-----))");
  return replace_groups(text, token,
                        [&](std::string_view value) { return placeholder("secret", value); });
}

/// NAME=value, alone on its line or among others, and the way that Python prints a dictionary.
std::string Redactor::without_variables(std::string_view text) {
  static const Pattern variable(
      R"((?m)^[ \t]*(?:export |declare -x )?([A-Z_][A-Z\d_]*=[^\s"]+(?: [^\s./-][^\r\n"]*)?|[A-Z_][A-Z\d_]*="[^"\r\n]*")|)"
      R"([\s;,'"]([A-Z][A-Z\d_]*(?:TOKEN|SECRET|PASSWORD|KEY|USER|HOSTNAME|LOGNAME)=[^\s;,'"]+)|'([A-Z_][A-Z\d_]{2,}': '[^'\r\n]+)')");
  static const Pattern dictionary(R"(\benviron\(\{([^\r\n]+)\}\))");
  const std::string emptied = replace_groups(text, dictionary, [](std::string_view) { return ""; });
  return replace_groups(emptied, variable, [&](std::string_view pair) {
    const std::size_t name_end = pair.find_first_of("='");
    const std::size_t start = name_end + (pair[name_end] == '=' ? 1 : 4);
    std::string value(pair.substr(start));
    std::erase(value, '"');
    const Private kind = private_kind_of(pair.substr(0, name_end));
    const bool is_name = (kind == Private::host || kind == Private::user) && !value.empty();
    return std::string(pair.substr(0, start)) +
           (is_name ? name(kind, value) : placeholder("value", value));
  });
}

/// What only the words around it give away.
std::string Redactor::without_labelled(std::string_view text) {
  static const Pattern secret(
      R"((?i)(?:token|secret|passw(?:or)?d|api[_-]?key|access[_-]?key)["']?(?: ?= ?|: )["']?([^\s"',;&]{8,})|--(?:[\w-]*token|password|api-key) ([^\s"'-]\S{7,}))");
  static const Pattern user(
      R"((?im)\b(?:user[ _]?name *[:=] *|user=)([\w.-]+)|^[ \t]*user *: *([\w.-]+)\r?$|\b([a-z_][\w.-]*)@[\w.-]+(?::[~/]| [^\]\s]*\][$#])|\bssh ([\w.-]+)@)");
  static const Pattern machine(
      R"((?m)\b(?i:(?:host|node)[ _]?name *[:=] *|host=)([\w.-]+)|^[ \t]*(?i:host|node|machine) *: *([A-Za-z][\w.-]*)\r?$|\w@([\w.-]+)(?::[~/]| [^\]\s]*\][$#])|)"
      R"(\bssh [\w.-]+@([\w.-]+)|^\[\d+\] \S+@([\w.-]+)|\bLinux ([\w.-]+) \d+\.\d+\.\d+|\b(?:[Rr]unning on|on (?:host|node)) ([a-z][a-z.-]*\d[\w.-]*\w)|)"
      R"(^([A-Za-z][\w.-]*):\d+:\d+ |\b([a-z][\w-]*(?:\.[\w-]+)+\.(?:internal|lan|corp|cluster|edu|gov))\b|)"
      R"(\b([a-z][a-z-]*\d[\w-]*(?:\.[\w-]+)+\.(?:com|org|net|io|ai|local))\b|^\[([A-Za-z][\w.-]*):\d{3,}\] )");
  static const Pattern process(
      R"((?m)\b(?i:p?pid|tid|(?:process|thread)[ _]?id) ?[:=(#]? *(\d+)\b|(?:\b(?i:process)|(?:^|\bfor |\bin |\[)(?i:thread)) ?[:=(#]? ?(\d+)\b|)"
      R"(==(\d+)==|^\[(\d+)\] \S+@|^[A-Za-z][\w.-]*:(\d+):\d+ |"(\d+)  ""[^"]*:|^\[host-\d+:(\d+)\] )");
  static const Pattern thread_of_nccl(R"((?m)^[A-Za-z][\w.-]*:\d+:(\d+) )");
  const auto as_process = [this](std::string_view digits) { return process_id(digits); };
  const auto named = [this](Private kind) {
    return [=, this](std::string_view value) { return name(kind, value); };
  };
  std::string result = replace_groups(text, secret, [&](std::string_view value) {
    return value.starts_with("secret-") || value.starts_with("value-")
               ? std::string(value)
               : placeholder("secret", value);
  });
  result = replace_groups(replace_groups(result, user, named(Private::user)), machine,
                          named(Private::host));
  return replace_groups(replace_groups(result, process, as_process), thread_of_nccl, as_process);
}

std::string Redactor::without_addresses(std::string_view text) {
  static const Pattern identifier(
      R"(\b((?:(?:GPU|MIG)-)?[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|GPU-[[:xdigit:]]{16})\b)");
  static const Pattern memory(R"(\b(0x[[:xdigit:]]{9,})\b)");
  static const Pattern network(
      R"(\b([\w.+-]+@[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}|(?:[[:xdigit:]]{2}:){5}[[:xdigit:]]{2}|(?:[[:xdigit:]]{1,4}:){7}[[:xdigit:]]{1,4}|)"
      R"((?:fe80|f[cd][[:xdigit:]]{2}|2[[:xdigit:]]{3})(?::[[:xdigit:]]{1,4})*::[[:xdigit:]:]*[[:xdigit:]])\b)");
  static const Pattern dotted(R"((?:^|[^\w.,-]|,)(\d+(?:\.\d+){3,}(?:,\d+)?))");
  static const Pattern octets(
      R"((?:(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)\.){3}(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d))");
  static const Pattern grouped_number(R"(\d+(\.\d{3}){3})");
  static const Pattern address_label(
      R"((?i)(\bip\w*|addr\w*|host|inet|from|to|at|on|@|//)[ :=<]*$)");
  static const Pattern version_label(R"((?i)(version|release|driver|cublas|cudnn)[ :="]*$)");
  std::string result = replace_groups(text, identifier, [&](std::string_view value) {
    return placeholder("uuid", value.substr(value[3] == '-' ? 4 : 0));
  });
  result = replace_groups(result, memory, [&](std::string_view value) {
    return fmt::format("{:#x}", ordinal("memory", value));
  });
  result = replace_groups(result, network,
                          [&](std::string_view value) { return placeholder("address", value); });
  return replace_groups(result, dotted, [&](std::string_view found) {
    constexpr std::ptrdiff_t context = 24;
    const std::ptrdiff_t room = std::min(context, found.data() - result.data());
    const re2::StringPiece before(found.data() - room, static_cast<std::size_t>(room));
    const std::string_view value = found.substr(0, found.find(','));
    // A German profile writes a count as 1.234.200.100.
    const bool is_figure = is_all(value, grouped_number) && !value.starts_with("192.168.") &&
                           !RE2::PartialMatch(before, address_label);
    return is_all(value, octets) && !is_figure && !RE2::PartialMatch(before, version_label)
               ? placeholder("address", value) + std::string(found.substr(value.size()))
               : std::string(found);
  });
}

std::string Redactor::without_paths(std::string_view text) {
  static const Pattern quoted_path(
      R"(['"](/(?:[^\s'"/:]+(?: [^\s'"/:-][^\s'"/:]*)*/)+[^\s'"/:]+)['"])");
  static const Pattern bare_path(
      R"((?:^|[^\w./<>)\]}%*\x80-\xff-]|\s-[A-Za-z]+|^-[A-Za-z]+|\s[<>]|file://)(/[\w.@+~\x80-\xff-]+(?:/+[\w.@+~=%#\x80-\xff-]*)+)|\b([A-Za-z]:(?:\\+[^\\\s"',;:]+)+))");
  const auto replace = [this](std::string_view value) {
    return value.starts_with("/dev/") ? std::string(value) : path(value);
  };
  const std::string unquoted =
      replace_known(replace_groups(text, quoted_path, replace), spaced_folders_,
                    [](const auto& entry) { return std::optional(entry.second); });
  return replace_groups(unquoted, bare_path, replace);
}

std::string Redactor::without_names(std::string_view text, bool only_hosts) const {
  return replace_known(text, names_, [&](const auto& entry) {
    const auto& [known, name] = entry;
    const bool could_be_code = !name.is_host || known.find_first_of("-.") == std::string::npos;
    return only_hosts && could_be_code ? std::nullopt : std::optional(name.placeholder);
  });
}

std::string Redactor::text(std::string_view prose) {
  return without_names(
      without_paths(without_addresses(without_labelled(without_secrets(without_variables(prose))))),
      false);
}

std::string Redactor::source(std::string_view code) {
  static const Pattern home(R"((?:^|[\s"'<=(]|-I)(/(?:home\d*|Users|scratch|root)/[^\s"'>)]+))");
  return without_names(replace_groups(without_secrets(code), home,
                                      [this](std::string_view value) { return path(value); }),
                       true);
}

}  // namespace assay::evidence
