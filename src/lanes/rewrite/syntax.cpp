#include "lanes/rewrite/syntax.hpp"

namespace assay::lanes {
namespace {

/// Whether a walk from group to group has not yet come to a closing bracket or the end of the file.
bool is_within_enclosing_group(const TokenList& tokens, std::size_t index) {
  return index < tokens.size() && tokens.partner(index) >= index;
}

/// Whether a token cannot be among a declaration's specifiers, so that they begin after it.
bool precedes_declaration(const TokenList& tokens, std::size_t index) {
  const Token& token = tokens[index];
  if (token.is(")")) {
    // `alignas(16)` is a specifier, but the parentheses of `if (c)` are not.
    return !takes_attribute_list(tokens[tokens.partner(index) - 1]);
  }
  if (token.is("]")) {
    // `[[nodiscard]]` is a specifier, but a lambda's captures are not.
    return !tokens[index - 1].is("]");
  }
  return token.is_any({";", "{", "}", ":", "(", "["}) || token.kind == Token::Kind::directive;
}

std::size_t start_of_declaration(const TokenList& tokens, std::size_t index) {
  while (index > 0 && !precedes_declaration(tokens, index - 1)) {
    index = start_of_group(tokens, index - 1);
  }
  return index;
}

/// `(*name)` or `(&name)`, as round a pointer to a function or an array.
bool groups_declarator(const TokenList& tokens, std::size_t open) {
  return tokens[open].is("(") && tokens[open + 1].is_any({"*", "&"});
}

/// How a token changes the depth of template arguments. Only for places where `<` is no comparison.
int template_depth_change(const Token& token) {
  if (token.is("<")) {
    return 1;
  }
  return token.is(">") ? -1 : 0;
}

/// From a function's parameters, finds the brace of its body or else its semicolon.
std::size_t end_of_function_head(const TokenList& tokens, std::size_t index) {
  bool is_in_member_initialisers = false;
  for (; is_within_enclosing_group(tokens, index); index = tokens.after(index)) {
    const Token& token = tokens[index];
    if (token.is(":")) {
      is_in_member_initialisers = true;
    }
    // In `: a{1}, Base<T>{2} {`, only the brace that follows no name opens the body.
    const bool follows_name = tokens[index - 1].is_word() || tokens[index - 1].is(">");
    const bool initialises_member = is_in_member_initialisers && follows_name;
    const bool opens_body = token.is("{") && !initialises_member;
    if (opens_body || token.is(";")) {
      break;
    }
  }
  return index;
}

/// Whether a `[` after this token is a subscript or an array's bound, and so begins no lambda.
bool may_precede_subscript(const Token& token) {
  const bool is_name_or_literal = token.kind != Token::Kind::punctuation && !token.is("return");
  const bool ends_operand = token.is_any({")", "]"});
  const bool ends_type = token.is_any({">", "*", "&", "&&"});  // `new T*[n]`, `auto& [a, b]`
  return is_name_or_literal || ends_operand || ends_type;
}

}  // namespace

bool takes_attribute_list(const Token& token) {
  return token.is_any({"__attribute__", "alignas", "decltype", "__typeof__", "__launch_bounds__",
                       "__maxnreg__", "__cluster_dims__", "explicit"});
}

bool is_marker(const Token& token) {
  // Every token of every header comes here, so the cheap tests go first.
  return token.is_word() && token.text.starts_with("__") &&
         token.is_any({"__global__", "__device__", "__shared__", "__constant__", "__managed__"});
}

std::size_t start_of_group(const TokenList& tokens, std::size_t index) {
  return std::min(index, tokens.partner(index));
}

std::optional<std::size_t> MarkedDeclaration::find(const TokenList& tokens,
                                                   std::string_view word) const {
  for (std::size_t index = begin; index < parameters.value_or(end); index = tokens.after(index)) {
    if (tokens[index].is(word)) {
      return index;
    }
  }
  return std::nullopt;
}

MarkedDeclaration read_declaration(const TokenList& tokens, std::size_t marker) {
  MarkedDeclaration declaration{.begin = start_of_declaration(tokens, marker)};
  const bool is_lambda = tokens[declaration.begin - 1].is("]");
  int template_depth = 0;
  bool is_operator = false;  // Then `<`, `>` and `=` are part of the function's name.
  std::size_t index = marker;
  for (; is_within_enclosing_group(tokens, index); index = tokens.after(index)) {
    const Token& token = tokens[index];
    if (token.is("operator")) {
      is_operator = true;
    }
    if (!is_operator) {
      template_depth += template_depth_change(token);
    }
    if (token.is(";") || groups_declarator(tokens, index)) {
      break;
    }
    if (template_depth > 0) {
      continue;
    }
    if (token.is("=") && !is_operator) {
      break;  // A variable's initialiser follows, in which parentheses are no parameters.
    }
    const bool opens_parameters = token.is("(") && !takes_attribute_list(tokens[index - 1]);
    const bool opens_lambda_without_parameters = is_lambda && token.is("{");
    if (opens_parameters || opens_lambda_without_parameters) {
      declaration.parameters = index;
      declaration.end = end_of_function_head(tokens, index);
      declaration.has_body = tokens[declaration.end].is("{");
      return declaration;
    }
  }
  declaration.end = tokens.find(index, ";");
  return declaration;
}

std::vector<std::size_t> declared_names(const TokenList& tokens, std::size_t begin,
                                        std::size_t end) {
  std::vector<std::size_t> names;
  // A declarator's name is its last word outside groups and template arguments, before any `=`.
  const std::size_t no_name = end;
  std::size_t name = no_name;
  bool is_past_name = false;
  int template_depth = 0;
  for (std::size_t index = begin; index <= end; index = tokens.after(index)) {
    const Token& token = tokens[index];
    if (!is_past_name) {
      template_depth += template_depth_change(token);
    }
    const bool ends_declarator = index == end || (token.is(",") && template_depth == 0);
    if (ends_declarator) {
      if (name != no_name) {
        names.push_back(name);
      }
      name = no_name;
      is_past_name = false;
    } else if (is_past_name || template_depth > 0) {
      continue;
    } else if (groups_declarator(tokens, index)) {
      // The name stands before the `[` of `(*table[2])`, or else before the closing parenthesis.
      name = tokens.find(index + 1, "[") - 1;
      is_past_name = true;
    } else if (token.is("=")) {
      is_past_name = true;
    } else if (token.is_word() && !takes_attribute_list(token) && !is_marker(token)) {
      name = index;
    }
  }
  return names;
}

std::optional<std::size_t> lambda_body(const TokenList& tokens, std::size_t index) {
  if (!tokens[index].is("[")) {
    return std::nullopt;
  }
  const bool is_attribute = tokens[index - 1].is("[") || tokens[index + 1].is("[");
  if (is_attribute || may_precede_subscript(tokens[index - 1])) {
    return std::nullopt;
  }
  const std::size_t body = end_of_function_head(tokens, tokens.after(index));
  if (!tokens[body].is("{")) {
    return std::nullopt;
  }
  return body;
}

}  // namespace assay::lanes
