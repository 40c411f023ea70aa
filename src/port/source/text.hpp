// A source file as its author wrote it: its tokens, brackets, directives and lines.
#pragma once

#include "compile/tokens.hpp"
#include "port/source/edits.hpp"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace assay::port {

using compile::Token;

/// Tokens [begin, end).
struct TokenRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

/// The tokens of a preprocessor line, from its `#` on.
struct Directive : TokenRange {
  std::string_view name;  ///< Such as "define".
};

struct Include {
  std::string name;
  bool is_quoted = false;
  TokenRange tokens;  ///< The name with its quotes or brackets.
};

/// An `index` counts tokens, and an `offset` counts bytes. The tokens point into the text, so an
/// object cannot be copied.
class SourceText {
 public:
  SourceText(std::string file, std::string text);
  SourceText(const SourceText&) = delete;
  SourceText& operator=(const SourceText&) = delete;
  ~SourceText() = default;

  [[nodiscard]] const std::string& file() const { return file_; }
  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] std::size_t size() const { return tokens_.size(); }

  /// An empty token past either end, so that a caller may look round freely.
  [[nodiscard]] const Token& operator[](std::size_t index) const;

  [[nodiscard]] const std::vector<Directive>& directives() const { return directives_; }

  /// The directive that a token is part of, or null.
  [[nodiscard]] const Directive* directive_of(std::size_t index) const;
  [[nodiscard]] std::vector<Include> includes() const;

  /// The offsets of a token's first byte, and of the byte after its last.
  [[nodiscard]] std::size_t offset_of(std::size_t index) const;
  [[nodiscard]] std::size_t end_of(std::size_t index) const;
  [[nodiscard]] unsigned line_at(std::size_t offset) const;

  /// The first token that begins at or after a byte.
  [[nodiscard]] std::size_t token_at(std::size_t offset) const;

  /// The bracket that pairs with this one. It is size() for any other token, and for a bracket that
  /// the branches of an #if leave unpaired.
  [[nodiscard]] std::size_t partner(std::size_t index) const { return partners_.at(index); }

  /// The items in the bracket that opens at `open`: `a` and `g(b, c)` for `(a, g(b, c))`.
  [[nodiscard]] std::vector<TokenRange> items(std::size_t open,
                                              std::string_view separator = ",") const;

  /// The text of some tokens, with the author's spaces and comments between them.
  [[nodiscard]] std::string spell(TokenRange range) const;

  /// The spaces that open the line of a byte.
  [[nodiscard]] std::string indent_at(std::size_t offset) const;

  /// "\n" or "\r\n", as the first line has it.
  [[nodiscard]] std::string_view line_end() const;

  [[nodiscard]] Edit replace(TokenRange range, std::string text) const;
  [[nodiscard]] Edit replace(std::size_t index, std::string text) const;
  [[nodiscard]] Edit insert(std::size_t offset, std::string text) const;

  /// Adds a directive below the opening comment, and below HIP's header if that comes first.
  [[nodiscard]] Edit add_directive(const std::string& directive) const;

 private:
  void find_line_starts();
  void find_directives();
  void pair_brackets();

  /// The start of the line below HIP's header, if the file opens by including that.
  [[nodiscard]] std::optional<std::size_t> offset_below_hip_header() const;

  std::string file_;
  std::string text_;
  std::vector<Token> tokens_;
  std::vector<std::size_t> partners_;
  std::vector<std::size_t> line_starts_{0};
  std::vector<Directive> directives_;
};

using Sources = std::map<std::string, SourceText>;

Sources read_sources(const Files& files);

/// Whether the same token stands three times from `index` on, as in a launch's `<<<` and `>>>`.
bool is_triple_at(const SourceText& source, std::size_t index, std::string_view spelling);

/// Whether the word at `index` is being declared, as in `T name`, `T* name` or `#define name`. This
/// is a guess from the neighbouring tokens.
bool is_declared_at(const SourceText& source, std::size_t index);

}  // namespace assay::port
