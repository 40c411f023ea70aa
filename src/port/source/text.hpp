// Source as its author wrote it, and edits that leave the rest of it alone.
#pragma once

#include "compile/tokens.hpp"

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace assay::port {

using compile::Token;

/// Texts by their path from the project's root.
using Files = std::map<std::string, std::string>;

/// Replaces the bytes [begin, end) of a file.
struct Edit {
  std::string file;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;

  auto operator<=>(const Edit&) const = default;
};

/// Edits may come in any order and repeat. One that lies within another is dropped.
Files apply_edits(Files files, std::vector<Edit> edits);

class SourceText;

/// The line of `source` that became `line` when those of the edits that are its own were applied.
unsigned line_before_edits(const SourceText& source, std::vector<Edit> edits, unsigned line);

/// Tokens [begin, end).
struct TokenRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct Directive : TokenRange {
  std::string_view name;
};

struct Include {
  std::string name;
  bool is_quoted = false;
  TokenRange tokens;  ///< The name with its quotes or brackets.
};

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
  [[nodiscard]] const Directive* directive_of(std::size_t index) const;
  [[nodiscard]] std::vector<Include> includes() const;

  [[nodiscard]] std::size_t offset_of(std::size_t index) const;
  [[nodiscard]] std::size_t end_of(std::size_t index) const;
  [[nodiscard]] unsigned line_at(std::size_t offset) const;

  /// The first token that begins at or after a byte.
  [[nodiscard]] std::size_t token_at(std::size_t offset) const;

  /// The bracket that closes or opens this one. Branches of #if may leave it none: then size().
  [[nodiscard]] std::size_t partner(std::size_t index) const { return partners_.at(index); }

  /// What lies between the `separator`s of a bracket.
  [[nodiscard]] std::vector<TokenRange> items(std::size_t open,
                                              std::string_view separator = ",") const;

  /// With the author's spaces and comments.
  [[nodiscard]] std::string spell(TokenRange range) const;

  /// The spaces that open the line of a byte.
  [[nodiscard]] std::string indent_at(std::size_t offset) const;
  [[nodiscard]] std::string_view line_end() const;

  [[nodiscard]] Edit replace(TokenRange range, std::string text) const;
  [[nodiscard]] Edit replace(std::size_t index, std::string text) const;
  [[nodiscard]] Edit insert(std::size_t offset, std::string text) const;

  /// Adds a directive below the opening comment, and below HIP's header if that comes first.
  [[nodiscard]] Edit add_directive(const std::string& directive) const;

 private:
  std::string file_;
  std::string text_;
  std::vector<Token> tokens_;
  std::vector<std::size_t> partners_;
  std::vector<std::size_t> line_starts_{0};
  std::vector<Directive> directives_;
};

using Sources = std::map<std::string, SourceText>;

Sources read_sources(const Files& files);

/// Whether the word at `index` is being declared, as far as its neighbours tell.
bool is_declared_at(const SourceText& source, std::size_t index);

}  // namespace assay::port
