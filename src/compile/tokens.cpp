#include "compile/tokens.hpp"

#include "base/error.hpp"

#include <cctype>
#include <charconv>
#include <numeric>

namespace assay::compile {
namespace {

bool is_digit(char c) { return std::isdigit(static_cast<unsigned char>(c)) != 0; }

bool is_word_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

class Lexer {
 public:
  Lexer(std::string_view text, bool is_preprocessed)
      : rest_(text), is_preprocessed_(is_preprocessed) {}

  std::vector<Token> run() {
    skip(rest_.starts_with("\uFEFF") ? 3 : 0);
    while (!rest_.empty()) {
      if (const std::size_t length = length_of_space(); length > 0) {
        place_.starts_line |= rest_.front() == '\n';
        place_.follows_space = true;
        skip(length);
      } else if (is_preprocessed_ && rest_.front() == '#' && place_.starts_line) {
        read_directive();
      } else {
        read_token();
        place_.starts_line = false;
      }
    }
    return std::move(tokens_);
  }

 private:
  [[nodiscard]] char peek(std::size_t offset) const {
    return offset < rest_.size() ? rest_[offset] : '\0';
  }

  /// Of a backslash and the end of its line, if they stand here.
  [[nodiscard]] std::size_t length_of_splice(std::size_t offset) const {
    const std::size_t last = offset + (peek(offset + 1) == '\r' ? 2 : 1);
    return peek(offset) == '\\' && peek(last) == '\n' ? last + 1 - offset : 0;
  }

  [[nodiscard]] std::size_t length_of_space() const {
    if (std::isspace(static_cast<unsigned char>(peek(0))) != 0) {
      return 1;
    }
    if (rest_.starts_with("/*")) {
      return std::min(rest_.find("*/", 2), rest_.size()) + 2;
    }
    if (!rest_.starts_with("//")) {
      return length_of_splice(0);
    }
    std::size_t end = 2;
    while (end < rest_.size() && peek(end) != '\n') {
      end += std::max<std::size_t>(length_of_splice(end), 1);
    }
    return end;
  }

  void skip(std::size_t length) {
    const std::string_view skipped = rest_.substr(0, length);
    place_.line += std::ranges::count(skipped, '\n');
    rest_.remove_prefix(skipped.size());
  }

  void take(Token::Kind kind, std::size_t length) {
    Token& token = tokens_.emplace_back(place_);
    token.text = rest_.substr(0, length);
    token.kind = kind;
    place_.follows_space = false;
    skip(length);
  }

  /// A line marker is `# LINE "FILE" FLAGS`.
  void read_directive() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    const std::size_t open = line.find('"');
    if (!is_digit(peek(2)) || open == std::string_view::npos) {
      take(Token::Kind::directive, line.size());
      return;
    }
    skip(line.size() + 1);
    const std::size_t end = line.rfind('"') + 1;
    std::from_chars(&line[2], &line[open], place_.line);
    place_.file = line.substr(open, end - open);
    place_.is_from_system = line.find('3', end) != std::string_view::npos;
  }

  [[nodiscard]] std::size_t end_of_word(std::size_t offset) const {
    while (is_word_character(peek(offset)) ||
           (peek(offset) == '\\' && (peek(offset + 1) == 'u' || peek(offset + 1) == 'U'))) {
      ++offset;
    }
    return offset;
  }

  [[nodiscard]] std::size_t end_of_number() const {
    std::size_t end = end_of_word(1);
    const auto follows_exponent = [&] {
      return std::string_view("eEpP").find(peek(end - 1)) != std::string_view::npos;
    };
    while (peek(end) == '.' || (peek(end) == '\'' && is_word_character(peek(end + 1))) ||
           ((peek(end) == '+' || peek(end) == '-') && follows_exponent())) {
      end = end_of_word(end + 1);
    }
    return end;
  }

  /// An unclosed literal ends with its line.
  [[nodiscard]] std::size_t end_of_quoted(std::size_t open) const {
    std::size_t end = open + 1;
    while (end < rest_.size() && peek(end) != peek(open) && peek(end) != '\n') {
      end += peek(end) == '\\' ? std::max<std::size_t>(length_of_splice(end), 2) : 1;
    }
    return peek(end) == peek(open) ? end + 1 : end;
  }

  [[nodiscard]] std::size_t end_of_raw(std::size_t open) const {
    const std::string closer =
        fmt::format("){}\"", rest_.substr(open + 1, rest_.find('(', open) - open - 1));
    const std::size_t found = rest_.find(closer, open);
    return found == std::string_view::npos ? rest_.size() : found + closer.size();
  }

  void read_token() {
    using enum Token::Kind;
    const std::size_t word_end = end_of_word(0);
    const Token prefix{.text = rest_.substr(0, word_end)};
    if (is_digit(peek(0)) || (peek(0) == '.' && is_digit(peek(1)))) {
      take(literal, end_of_number());
    } else if (peek(word_end) == '"' && prefix.is_any({"R", "LR", "uR", "UR", "u8R"})) {
      take(literal, end_of_raw(word_end));
    } else if (word_end > 0) {
      take(word, word_end);
    } else if (peek(0) == '"' || peek(0) == '\'') {
      take(literal, end_of_quoted(0));
    } else {
      take(punctuation, Token{.text = rest_.substr(0, 2)}.is_any({"::", "->", "&&", "||"}) ? 2 : 1);
    }
  }

  std::string_view rest_;
  bool is_preprocessed_;
  Token place_{.file = "\"\"", .line = 1, .starts_line = true};
  std::vector<Token> tokens_;
};

Error bad_bracket(const Token& token, std::string_view fault) {
  return bad_input("{}:{}: error: this {} {}", token.file.substr(1, token.file.size() - 2),
                   token.line, token.text, fault);
}

}  // namespace

std::vector<Token> tokenize(std::string_view text) { return Lexer(text, true).run(); }

std::vector<Token> tokenize_source(std::string_view text) { return Lexer(text, false).run(); }

TokenList::TokenList(std::vector<Token> tokens)
    : tokens_(std::move(tokens)), partners_(tokens_.size()), edit_numbers_(tokens_.size()) {
  constexpr std::string_view openers = "([{";
  constexpr std::string_view closers = ")]}";
  std::iota(partners_.begin(), partners_.end(), 0);
  std::vector<std::uint32_t> open;
  for (std::uint32_t index = 0; index < size(); ++index) {
    const Token& token = tokens_[index];
    if (token.kind != Token::Kind::punctuation) {
      continue;
    }
    if (openers.find(token.text[0]) != std::string_view::npos) {
      open.push_back(index);
      if (open.size() > max_nesting) {
        throw bad_bracket(token, fmt::format("nests past the limit of {}", max_nesting));
      }
    } else if (const std::size_t kind = closers.find(token.text[0]);
               kind != std::string_view::npos) {
      if (open.empty() || tokens_[open.back()].text[0] != openers[kind]) {
        throw open.empty() ? bad_bracket(token, "closes nothing")
                           : bad_bracket(tokens_[open.back()], "is not closed");
      }
      std::swap(partners_[open.back()], partners_[index]);
      open.pop_back();
    }
  }
  if (!open.empty()) {
    throw bad_bracket(tokens_[open.back()], "is not closed");
  }
}

const Token& TokenList::operator[](std::size_t index) const {
  static const Token nothing;
  return index < size() ? tokens_[index] : nothing;
}

std::size_t TokenList::find(std::size_t index, std::string_view spelling) const {
  while (index < size() && !tokens_[index].is(spelling) && partner(index) >= index) {
    index = after(index);
  }
  return index;
}

std::string TokenList::spell(std::size_t begin, std::size_t end) const {
  std::string text;
  for (std::size_t index = begin; index < std::min(end, size()); ++index) {
    if (const Token& token = tokens_[index]; token.kind != Token::Kind::directive) {
      text += token.follows_space && index > begin ? " " : "";
      text += token.text;
    }
  }
  return text;
}

TokenList::Edit& TokenList::edit(std::size_t index) {
  if (index >= size()) {
    return edits_.front();  // Unused: the source ends too soon, which its compiler will say.
  }
  if (edit_numbers_[index] == 0) {
    edit_numbers_[index] = static_cast<std::uint32_t>(edits_.size());
    edits_.push_back({.text = std::string(tokens_[index].text)});
  }
  return edits_[edit_numbers_[index]];
}

void TokenList::prepend(std::size_t index, std::string_view text) { edit(index).before += text; }

void TokenList::append(std::size_t index, std::string_view text) {
  edit(index).after.insert(0, text);
}

void TokenList::replace(std::size_t index, std::string_view text) { edit(index).text = text; }

void TokenList::erase(std::size_t begin, std::size_t end) {
  for (std::size_t index = begin; index < end; ++index) {
    replace(index, "");
  }
}

std::string TokenList::print() const {
  constexpr unsigned most_blank_lines = 8;
  std::string text;
  Token place;
  for (std::size_t index = 0; index < size(); ++index) {
    const Token& token = tokens_[index];
    if (token.file != place.file || token.is_from_system != place.is_from_system ||
        token.line - place.line > most_blank_lines || token.kind == Token::Kind::directive ||
        place.kind == Token::Kind::directive) {
      text +=
          fmt::format("\n# {} {}{}\n", token.line, token.file, token.is_from_system ? " 3" : "");
    } else {
      text.append(token.line - place.line, '\n');
      text += token.follows_space ? " " : "";
    }
    place = token;
    place.line += std::ranges::count(token.text, '\n');
    if (edit_numbers_[index] == 0) {
      text += token.text;
    } else {
      const Edit& change = edits_[edit_numbers_[index]];
      // No space may come between the characters of an operator such as ++.
      const auto spaced = [](const std::string& added) {
        return added.empty() ? "" : " " + added + " ";
      };
      text += spaced(change.before);
      text += change.text == token.text ? change.text : " " + change.text + " ";
      text += spaced(change.after);
    }
  }
  return text + "\n";
}

}  // namespace assay::compile
