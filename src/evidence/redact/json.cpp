// Redacts JSON token by token, since a parser would round long time stamps and refuse a truncated
// trace.
#include "base/json.hpp"
#include "base/text.hpp"
#include "evidence/redact/formats.hpp"
#include "evidence/redact/pattern.hpp"

#include <utility>

namespace assay::evidence {
namespace {

constexpr std::string_view json_space = " \t\r\n";
constexpr std::size_t max_json_depth = 1000;

// A string may hold JSON, as PyTorch's metadata does. Past so many levels it is taken for text.
constexpr int max_strings_within_strings = 4;

// In this file, a token is a string as the text has it, with its quotes and escapes.

/// The token that opens `text`, or nothing if the text ends within it.
std::optional<std::string_view> leading_token(std::string_view text) {
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '"') {
      return text.substr(0, at + 1);
    }
    if (text[at] == '\\') {
      ++at;
    }
  }
  return std::nullopt;
}

/// A token with a faulty escape is taken as it is written.
std::string value_of_token(std::string_view token) {
  if (contains(token, "\\")) {
    const Json parsed = Json::parse(token, nullptr, /*allow_exceptions=*/false);
    if (parsed.is_string()) {
      return parsed.get<std::string>();
    }
  }
  return std::string(token.substr(1, token.size() - 2));
}

/// A key in capitals is a variable of the environment, wherever it stands.
Private kind_of_key(std::string_view token) {
  static const Pattern variable(R"re("([A-Z][A-Z\d]*_[A-Z\d_]+|HOME|PATH|PWD|SHELL)")re");
  const Private kind = private_kind_of(token);
  if ((kind == Private::no || kind == Private::path) && variable.matches_all_of(token)) {
    return Private::secret;
  }
  return kind;
}

bool may_be_path_or_address(std::string_view token) {
  return token.find_first_of("/@.") != std::string_view::npos;
}

bool is_option(std::string_view token) { return token.starts_with("\"-"); }

/// A record's `environment` describes the machine, and is no dump of variables.
bool opens_assays_environment(std::string_view members) {
  static const Pattern first_key(R"(^\s*"assay_version")");
  constexpr std::size_t enough_for_one_key = 64;
  return first_key.occurs_in(members.substr(0, enough_for_one_key));
}

bool is_private_number(Private kind, std::string_view word) {
  const bool is_id = kind == Private::process || kind == Private::packed_process ||
                     kind == Private::address || kind == Private::identifier;
  return is_id && word.find_first_not_of("-0123456789") == std::string_view::npos;
}

// NOLINTBEGIN(misc-no-recursion): max_strings_within_strings bounds it.
class JsonRedaction {
 public:
  /// `level` counts the strings that `text` lies within.
  JsonRedaction(std::string_view text, Redactor& redactor, int level)
      : rest_(text), redactor_(redactor), level_(level) {}

  std::string run() && {
    while (!rest_.empty()) {
      switch (rest_.front()) {
        case '"': take_string(); break;
        case '{':
        case '[': take_opening_bracket(); break;
        case '}':
        case ']':
          leave_scope();
          result_ += take(1);
          break;
        case ',':
        case ':':
        case ' ':
        case '\t':
        case '\r':
        case '\n': result_ += take(1).front(); break;
        default: take_bare_word();
      }
    }
    while (!scopes_.empty()) {  // The text was cut short.
      leave_scope();
    }
    return std::move(result_);
  }

 private:
  /// An object or an array that is open.
  struct Scope {
    Private kind = Private::no;
    bool is_array = false;
    std::size_t start = 0;        ///< In the result, after the bracket.
    std::string_view last_token;  ///< Its latest value that was a string.
  };

  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  /// An array's elements are of its own kind, and so are the parts of an identifier.
  [[nodiscard]] Private kind_of_next_value() const {
    if (scopes_.empty()) {
      return Private::no;
    }
    const Scope& scope = scopes_.back();
    if (scope.is_array || scope.kind == Private::identifier) {
      return scope.kind;
    }
    return kind_of_last_key_;
  }

  void take_opening_bracket() {
    if (scopes_.size() >= max_json_depth) {
      throw bad_input("it is nested deeper than the limit of {} levels", max_json_depth);
    }
    const bool is_array = rest_.front() == '[';
    result_ += take(1);
    Private kind = kind_of_next_value();
    if (kind == Private::environment && opens_assays_environment(rest_)) {
      kind = Private::no;
    }
    scopes_.push_back({.kind = kind, .is_array = is_array, .start = result_.size()});
  }

  /// An environment is left empty. It was read all the same, for the names that it gives away.
  void leave_scope() {
    if (scopes_.empty()) {
      return;
    }
    if (scopes_.back().kind == Private::environment) {
      result_.resize(scopes_.back().start);
    }
    scopes_.pop_back();
  }

  /// A number, true, false, null or NaN.
  void take_bare_word() {
    const std::string_view word = take(rest_.find_first_of(",:{}[]\" \t\r\n"));
    const Private kind = kind_of_next_value();
    if (!is_private_number(kind, word)) {
      result_ += word;
      return;
    }
    // A number past 63 bits gets a word as its placeholder, which would not be JSON here.
    const std::string replaced = redactor_.field(kind, word);
    const bool begins_with_digit = std::isdigit(static_cast<unsigned char>(replaced.front())) != 0;
    result_ += replaced == word || begins_with_digit ? replaced : "0";
  }

  void take_string() {
    const std::optional<std::string_view> token = leading_token(rest_);
    if (!token) {  // Half of a secret cannot be recognised, so the rest is dropped.
      rest_ = {};
      return;
    }
    take(token->size());
    const std::size_t next = rest_.find_first_not_of(json_space);
    if (next != std::string_view::npos && rest_[next] == ':') {
      add_key(*token);
    } else {
      add_value(*token);
    }
  }

  void add_key(std::string_view token) {
    const auto [entry, is_new] = kinds_of_keys_.try_emplace(token);
    if (is_new) {
      entry->second = kind_of_key(token);
    }
    kind_of_last_key_ = entry->second;
    result_ += may_be_path_or_address(token) ? redacted_token(Private::no, token) : token;
  }

  void add_value(std::string_view token) {
    const Private kind = kind_of_next_value();
    std::string_view previous;
    if (!scopes_.empty() && scopes_.back().is_array) {
      previous = std::exchange(scopes_.back().last_token, token);
    }
    const std::string_view redacted = redacted_token(kind, token);
    if (redacted == token && is_option(previous)) {
      add_argument(previous, token);
    } else {
      result_ += redacted;
    }
  }

  /// An array may hold a command's words, as a job's compiler_flags does.
  void add_argument(std::string_view option, std::string_view token) {
    const std::string word = value_of_token(token);
    const std::string replaced = redactor_.argument(value_of_token(option), word);
    result_ += replaced == word ? std::string(token) : to_text(replaced);
  }

  std::string redacted_value(Private kind, const std::string& value) {
    const bool holds_json = kind == Private::no && value.starts_with("{\"");
    if (holds_json && level_ < max_strings_within_strings) {
      return JsonRedaction(value, redactor_, level_ + 1).run();
    }
    return redactor_.field(kind, value);
  }

  /// A trace repeats a few strings a million times, so each is worked out once.
  std::string_view redacted_token(Private kind, std::string_view token) {
    const auto [entry, is_new] = replacements_[kind].try_emplace(token);
    std::optional<std::string>& replacement = entry->second;
    if (is_new) {
      const std::string value = value_of_token(token);
      if (const std::string replaced = redacted_value(kind, value); replaced != value) {
        replacement = to_text(replaced);
      }
    }
    return replacement ? std::string_view(*replacement) : token;
  }

  /// By token. One that stays has none, and so keeps its own escapes.
  using Replacements = std::unordered_map<std::string_view, std::optional<std::string>>;

  std::string_view rest_;
  Redactor& redactor_;
  int level_;
  std::string result_;
  std::vector<Scope> scopes_;
  Private kind_of_last_key_ = Private::no;
  std::unordered_map<std::string_view, Private> kinds_of_keys_;
  std::map<Private, Replacements> replacements_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::string redacted_json(std::string_view text, Redactor& redactor) {
  return JsonRedaction(text, redactor, 0).run();
}

}  // namespace assay::evidence
