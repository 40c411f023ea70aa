// As much of C++'s grammar as the rewriter needs, read from tokens alone. A group is a pair of
// brackets with all that lies between them.
#pragma once

#include "compile/tokens.hpp"

#include <optional>
#include <vector>

namespace assay::lanes {

using compile::Token;
using compile::TokenList;

/// A marker is one of __global__, __device__, __shared__, __constant__ and __managed__.
bool is_marker(const Token& token);

/// Whether the token comes from one of the model's own headers.
inline bool is_in_model(const Token& token) {
  return token.file.find("/assay/lanes/") != std::string_view::npos;
}

/// A word such as alignas or decltype, whose parentheses are not a function's parameters.
bool takes_attribute_list(const Token& token);

/// For a closing bracket, the bracket that opens its group. For any other token, its own index.
std::size_t start_of_group(const TokenList& tokens, std::size_t index);

/// A declaration that has a marker among its specifiers.
struct MarkedDeclaration {
  std::size_t begin = 0;
  std::size_t end = 0;                    ///< Its semicolon, or the brace that opens its body.
  std::optional<std::size_t> parameters;  ///< A function's opening parenthesis.
  bool has_body = false;

  /// Where `word` stands in it, outside any group and before any parameters.
  [[nodiscard]] std::optional<std::size_t> find(const TokenList& tokens,
                                                std::string_view word) const;

  [[nodiscard]] bool has(const TokenList& tokens, std::string_view word) const {
    return find(tokens, word).has_value();
  }
};

/// The declaration round the specifier at `marker`.
MarkedDeclaration read_declaration(const TokenList& tokens, std::size_t marker);

/// The indices of `a`, `b` and `c` in `float a[4], *b = f(x), (*c)(int)`.
std::vector<std::size_t> declared_names(const TokenList& tokens, std::size_t begin,
                                        std::size_t end);

/// If a lambda begins at `index`, the brace that opens its body.
std::optional<std::size_t> lambda_body(const TokenList& tokens, std::size_t index);

}  // namespace assay::lanes
