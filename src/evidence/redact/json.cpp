// Works on tokens, since a parser would round long time stamps and refuse a truncated trace.
#include "base/json.hpp"
#include "base/text.hpp"
#include "evidence/redact/formats.hpp"

#include <re2/re2.h>

namespace assay::evidence {
namespace {

constexpr std::string_view json_space = " \t\r\n";
constexpr std::size_t max_json_depth = 1000;

// A string may hold JSON, as PyTorch's metadata does. Past so many levels it is taken for text.
constexpr int max_strings_within_strings = 4;

// NOLINTBEGIN(misc-no-recursion)
class JsonRedaction {
 public:
  JsonRedaction(std::string_view text, Redactor& redactor, int level)
      : text_(text), redactor_(redactor), level_(level) {}

  std::string run() && {
    while (at_ < text_.size()) {
      const char next = text_[at_];
      if (next == '"') {
        take_string();
      } else if (next == '{' || next == '[') {
        open(next);
      } else if (next == '}' || next == ']') {
        close();
      } else if (next == ',' || next == ':' || json_space.find(next) != std::string_view::npos) {
        result_ += text_[at_++];
      } else {
        take_bare();
      }
    }
    while (!scopes_.empty()) {
      drop_environment(scopes_.back(), "");
      scopes_.pop_back();
    }
    return std::move(result_);
  }

 private:
  struct Scope {
    Private kind = Private::no;
    bool is_array = false;
    std::size_t start = 0;  ///< In the result, after the bracket.
  };

  [[nodiscard]] Private value_kind() const {
    if (scopes_.empty()) {
      return Private::no;
    }
    const Scope& scope = scopes_.back();
    return scope.is_array || scope.kind == Private::identifier ? scope.kind : key_kind_;
  }

  void open(char bracket) {
    static const RE2 own_environment(R"(^\s*"assay_version")");
    if (scopes_.size() >= max_json_depth) {
      throw bad_input("it is nested deeper than the limit of {} levels", max_json_depth);
    }
    result_ += text_[at_++];
    const std::string_view start = text_.substr(at_, 64);
    const bool is_own = value_kind() == Private::environment &&
                        RE2::PartialMatch({start.data(), start.size()}, own_environment);
    scopes_.push_back({is_own ? Private::no : value_kind(), bracket == '[', result_.size()});
  }

  void drop_environment(const Scope& scope, std::string_view closing) {
    if (scope.kind == Private::environment) {
      result_.resize(scope.start);
    }
    result_ += closing;
  }

  void close() {
    drop_environment(scopes_.empty() ? Scope() : scopes_.back(), text_.substr(at_++, 1));
    scopes_.resize(scopes_.size() - (scopes_.empty() ? 0 : 1));
  }

  void take_bare() {
    const std::size_t end = std::min(text_.find_first_of(",:{}[]\" \t\r\n", at_), text_.size());
    const std::string_view word = text_.substr(at_, end - at_);
    const Private kind = value_kind();
    const bool is_whole = word.find_first_not_of("-0123456789") == std::string_view::npos;
    const bool is_private = kind == Private::process || kind == Private::packed_process ||
                            kind == Private::address || kind == Private::identifier;
    const std::string replaced =
        is_whole && is_private ? redactor_.field(kind, word) : std::string(word);
    // An unsigned 64-bit value is too large to be mapped.
    result_ += replaced == word || std::isdigit(static_cast<unsigned char>(replaced.front())) != 0
                   ? replaced
                   : "0";
    at_ = end;
  }

  void take_string() {
    std::size_t end = at_ + 1;
    while (end < text_.size() && text_[end] != '"') {
      end += text_[end] == '\\' ? 2 : 1;
    }
    if (end >= text_.size()) {  // Half of a secret cannot be recognised.
      at_ = text_.size();
      return;
    }
    const std::string_view token = text_.substr(at_, end + 1 - at_);
    at_ = end + 1;
    const std::size_t next = text_.find_first_not_of(json_space, at_);
    if (next != std::string_view::npos && text_[next] == ':') {
      const auto [entry, is_new] = key_kinds_.try_emplace(token);
      key_kind_ = entry->second = is_new ? kind_of_key(token) : entry->second;
      result_ += token.find_first_of("/@.") == std::string_view::npos
                     ? token
                     : replacement(Private::no, token);
    } else {
      result_ += replacement(value_kind(), token);
    }
  }

  /// A key in capitals is a variable of the environment, wherever it stands.
  static Private kind_of_key(std::string_view token) {
    static const RE2 variable(R"("([A-Z][A-Z\d]*_[A-Z\d_]+|HOME|PATH|PWD|SHELL)\")");
    const Private kind = private_kind_of(token);
    const bool is_variable = (kind == Private::no || kind == Private::path) &&
                             RE2::FullMatch({token.data(), token.size()}, variable);
    return is_variable ? Private::secret : kind;
  }

  std::string_view replacement(Private kind, std::string_view token) {
    const auto [entry, is_new] = replacements_[kind].try_emplace(token);
    if (is_new) {
      const Json parsed = contains(token, "\\") ? Json::parse(token, nullptr, false) : Json();
      const std::string value = parsed.is_string() ? parsed.get<std::string>()
                                                   : std::string(token.substr(1, token.size() - 2));
      const bool holds_json =
          kind == Private::no && level_ < max_strings_within_strings && value.starts_with("{\"");
      const std::string replaced = holds_json ? JsonRedaction(value, redactor_, level_ + 1).run()
                                              : redactor_.field(kind, value);
      entry->second = replaced == value ? "" : to_text(replaced);
    }
    return entry->second.empty() ? token : std::string_view(entry->second);
  }

  std::string_view text_;
  Redactor& redactor_;
  int level_;
  std::size_t at_ = 0;
  std::string result_;
  std::vector<Scope> scopes_;
  Private key_kind_ = Private::no;
  std::unordered_map<std::string_view, Private> key_kinds_;
  std::map<Private, std::unordered_map<std::string_view, std::string>> replacements_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::string redacted_json(std::string_view text, Redactor& redactor) {
  return JsonRedaction(text, redactor, 0).run();
}

}  // namespace assay::evidence
