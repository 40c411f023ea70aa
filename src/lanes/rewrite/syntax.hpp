// As much of C++'s grammar as the rewriter needs, read from tokens alone.
#pragma once

#include "compile/tokens.hpp"

#include <optional>
#include <vector>

namespace assay::lanes {

using compile::Token;
using compile::TokenList;

/// A word whose parentheses are not a function's parameters.
bool takes_attribute_list(const Token& token);

/// A declaration that has __global__, __device__ or the like among its specifiers.
struct MarkedDeclaration {
  std::size_t begin = 0;
  std::size_t end = 0;                    ///< Its semicolon, or the brace that opens its body.
  std::optional<std::size_t> parameters;  ///< Their opening parenthesis.
  bool has_body = false;

  /// Where `word` stands among its specifiers, if it does.
  [[nodiscard]] std::optional<std::size_t> find(const TokenList& tokens,
                                                std::string_view word) const;
};

bool is_marker(const Token& token);
MarkedDeclaration read_declaration(const TokenList& tokens, std::size_t marker);

/// The names that a declaration of variables declares.
std::vector<std::size_t> declared_names(const TokenList& tokens, std::size_t begin,
                                        std::size_t end);

/// The brace that opens the body of the lambda that begins here, if one does.
std::optional<std::size_t> lambda_body(const TokenList& tokens, std::size_t index);

}  // namespace assay::lanes
