#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace assay::compile {

/// A piece of C++. Operators are split into characters, but for ::, ->, && and ||.
struct Token {
  enum class Kind : std::uint8_t { word, literal, punctuation, directive };

  std::string_view text;
  std::string_view file;  ///< As a line marker has it: quoted.
  unsigned line = 0;
  Kind kind = Kind::punctuation;
  bool follows_space = false;
  bool is_from_system = false;
  bool starts_line = false;  ///< A backslash or a comment may join several lines into one.

  [[nodiscard]] bool is_word() const { return kind == Kind::word; }
  [[nodiscard]] bool is(std::string_view spelling) const { return text == spelling; }
  [[nodiscard]] bool is_any(std::initializer_list<std::string_view> spellings) const {
    return std::ranges::find(spellings, text) != spellings.end();
  }
};

/// The tokens of a compiler's -E output. They point into `text`.
std::vector<Token> tokenize(std::string_view text);

/// The same for source as it was written: comments are left out, and directives are split up too.
std::vector<Token> tokenize_source(std::string_view text);

/// Tokens with their brackets paired, and the edits that have been made to them.
class TokenList {
 public:
  static constexpr std::size_t max_nesting = 1000;

  /// Throws, with the place, if brackets do not pair or nest past the limit.
  explicit TokenList(std::vector<Token> tokens);

  [[nodiscard]] std::size_t size() const { return tokens_.size(); }

  /// An empty token past either end, so that a caller may look round freely.
  [[nodiscard]] const Token& operator[](std::size_t index) const;

  /// The bracket that pairs with this one; any other token's own index.
  [[nodiscard]] std::size_t partner(std::size_t index) const {
    return index < size() ? partners_[index] : index;
  }

  /// The next token, or the one after the group that this one opens.
  [[nodiscard]] std::size_t after(std::size_t index) const {
    return std::max(index, partner(index)) + 1;
  }

  /// The first `spelling` from `index` on, outside groups; else the end of the enclosing group.
  [[nodiscard]] std::size_t find(std::size_t index, std::string_view spelling) const;

  /// The unedited text of [begin, end), on one line.
  [[nodiscard]] std::string spell(std::size_t begin, std::size_t end) const;

  // Text that is added later lies nearer the token, so constructs are edited from the outside in.
  void prepend(std::size_t index, std::string_view text);
  void append(std::size_t index, std::string_view text);
  void replace(std::size_t index, std::string_view text);
  void erase(std::size_t begin, std::size_t end);

  /// The edited source, with each token still at its file and line.
  [[nodiscard]] std::string print() const;

 private:
  struct Edit {
    std::string before;
    std::string text;
    std::string after;
  };

  Edit& edit(std::size_t index);

  std::vector<Token> tokens_;
  std::vector<std::uint32_t> partners_;
  std::vector<std::uint32_t> edit_numbers_;  ///< Zero for none.
  std::vector<Edit> edits_{1};
};

}  // namespace assay::compile
