#include "lanes/rewrite/syntax.hpp"

#include <utility>

namespace assay::lanes {
namespace {

std::size_t start_of_declaration(const TokenList& tokens, std::size_t index) {
  for (; index > 0; index = std::min(index - 1, tokens.partner(index - 1))) {
    const Token& before = tokens[index - 1];
    const bool ends_condition =
        before.is(")") && !takes_attribute_list(tokens[tokens.partner(index - 1) - 1]);
    const bool ends_captures = before.is("]") && !tokens[index - 2].is("]");
    if (before.is_any({";", "{", "}", ":", "(", "["}) || before.kind == Token::Kind::directive ||
        ends_condition || ends_captures) {
      break;
    }
  }
  return index;
}

/// `(*name)` or `(&name)`, as round a pointer to a function or an array.
bool groups_declarator(const TokenList& tokens, std::size_t open) {
  return tokens[open].is("(") && tokens[open + 1].is_any({"*", "&"});
}

/// How a token changes the depth of template arguments, where no comparison can stand.
int angle_step(const Token& token) {
  return static_cast<int>(token.is("<")) - static_cast<int>(token.is(">"));
}

/// From a function's parameters to its body or its semicolon, past any member initialisers.
std::size_t end_of_head(const TokenList& tokens, std::size_t index) {
  bool has_initialisers = false;
  for (; index < tokens.size() && tokens.partner(index) >= index; index = tokens.after(index)) {
    has_initialisers |= tokens[index].is(":");
    const bool initialises =
        has_initialisers && (tokens[index - 1].is_word() || tokens[index - 1].is(">"));
    if (tokens[index].is(";") || (tokens[index].is("{") && !initialises)) {
      break;
    }
  }
  return index;
}

}  // namespace

bool takes_attribute_list(const Token& token) {
  return token.is_any({"__attribute__", "alignas", "decltype", "__typeof__", "__launch_bounds__",
                       "__maxnreg__", "__cluster_dims__", "explicit"});
}

bool is_marker(const Token& token) {
  return token.is_word() && token.text.starts_with("__") &&
         token.is_any({"__global__", "__device__", "__shared__", "__constant__", "__managed__"});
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
  int angles = 0;
  bool is_operator = false;
  std::size_t index = marker;
  for (; index < tokens.size() && tokens.partner(index) >= index; index = tokens.after(index)) {
    const Token& token = tokens[index];
    is_operator |= token.is("operator");
    angles += is_operator ? 0 : angle_step(token);
    if (token.is(";") || (token.is("=") && !is_operator && angles <= 0) ||
        groups_declarator(tokens, index)) {
      break;
    }
    if (angles <= 0 && ((token.is("(") && !takes_attribute_list(tokens[index - 1])) ||
                        (token.is("{") && is_lambda))) {
      declaration.parameters = index;
      declaration.end = end_of_head(tokens, index);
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
  std::size_t name = end;
  int angles = 0;
  bool is_named = false;  // What follows is bounds or an initialiser.
  for (std::size_t index = begin; index <= end; index = tokens.after(index)) {
    const Token& token = tokens[index];
    angles += is_named ? 0 : angle_step(token);
    if (index == end || (token.is(",") && angles == 0)) {
      names.push_back(std::exchange(name, end));
      is_named = false;
    } else if (is_named || angles > 0) {
      continue;
    } else if (groups_declarator(tokens, index)) {
      name = tokens.find(index + 1, "[") - 1;
      is_named = true;
    } else if (token.is("=")) {
      is_named = true;
    } else if (token.is_word() && !takes_attribute_list(token) && !is_marker(token)) {
      name = index;
    }
  }
  std::erase(names, end);
  return names;
}

std::optional<std::size_t> lambda_body(const TokenList& tokens, std::size_t index) {
  const Token& before = tokens[index - 1];
  const bool follows_operand = (before.kind != Token::Kind::punctuation && !before.is("return")) ||
                               before.is_any({")", "]", ">", "*", "&", "&&"});
  if (!tokens[index].is("[") || tokens[index + 1].is("[") || before.is("[") || follows_operand) {
    return std::nullopt;
  }
  const std::size_t body = end_of_head(tokens, tokens.after(index));
  return tokens[body].is("{") ? std::optional(body) : std::nullopt;
}

}  // namespace assay::lanes
