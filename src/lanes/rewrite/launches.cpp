#include "lanes/rewrite/launches.hpp"

#include <fmt/core.h>

namespace assay::lanes {
namespace {

bool is_launch_bracket(const TokenList& tokens, std::size_t index, std::string_view angle) {
  return tokens[index].is(angle) && tokens[index + 1].is(angle) && tokens[index + 2].is(angle);
}

/// Whether `void*` or `void const*` stands just before `close`.
bool ends_void_pointer(const TokenList& tokens, std::size_t close) {
  return tokens[close - 1].is("*") &&
         (tokens[close - 2].is("void") || tokens[close - 3].is("void"));
}

}  // namespace

void rewrite_launch(TokenList& tokens, std::size_t open) {
  // `operator<< <T>` has the same three tokens.
  if (!is_launch_bracket(tokens, open, "<") || tokens[open - 1].is("operator")) {
    return;
  }
  const std::size_t configuration = open + 3;
  const std::size_t statement_end = std::min(tokens.find(open, ";"), tokens.size());
  for (std::size_t close = configuration; close < statement_end; close = tokens.after(close)) {
    const std::size_t arguments = close + 3;
    if (is_launch_bracket(tokens, close, ">") && tokens[arguments].is("(")) {
      tokens.erase(open, arguments);
      tokens.append(tokens.partner(arguments),
                    fmt::format(", ::assay::lanes::dispatch({}, {}, {})", tokens[open].file,
                                tokens[open].line, tokens.spell(configuration, close)));
      return;
    }
  }
}

void erase_kernel_cast(TokenList& tokens, std::size_t argument) {
  std::size_t close = 0;
  if (tokens[argument].is("(")) {
    close = tokens.partner(argument);
  } else if (tokens[argument].is("reinterpret_cast")) {
    close = tokens.find(argument, ">");
  } else {
    return;
  }
  if (ends_void_pointer(tokens, close)) {
    tokens.erase(argument, close + 1);
  }
}

}  // namespace assay::lanes
