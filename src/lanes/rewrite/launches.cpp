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

/// Whether a name that is followed by parentheses is called there, and is not being declared.
bool is_called_plainly(const TokenList& tokens, std::size_t name) {
  return tokens[name + 1].is("(") &&
         tokens[name - 1].is_any({"(", ")", "{", "}", ";", ",", "=", "?", ":", "return", "else"});
}

/// `x` for `(void**)&x`, and `b.x[i]` for `reinterpret_cast<void**>(&b.x[i])`.
std::string variable_of_argument(const TokenList& tokens, std::size_t begin) {
  std::size_t end = tokens.find(begin, ",");
  std::size_t first = begin;
  for (std::size_t index = begin; index < end; ++index) {
    if (tokens[index].is("&")) {
      first = index + 1;
      end = tokens.find(first, ",");
      break;
    }
  }
  std::string text = tokens.spell(first, end);
  std::erase_if(text, [](char letter) { return letter == '"' || letter == '\\'; });
  return text;
}

}  // namespace

void note_memory_call(TokenList& tokens, std::size_t name) {
  const std::string_view text = tokens[name].text;
  const bool allocates = text.starts_with("cudaMalloc") || text == "cudaHostAlloc";
  const bool is_memory_call = allocates || text.starts_with("cudaMemcpy") ||
                              text.starts_with("cudaMemset") || text.starts_with("hipMemcpy") ||
                              text.starts_with("cudaGraphAddMemcpy");
  if (!is_memory_call || is_in_model(tokens[name]) || !is_called_plainly(tokens, name)) {
    return;
  }
  tokens.prepend(name, fmt::format("(::assay::lanes::abi::note_call({}, {}, \"{}\"),",
                                   tokens[name].file, tokens[name].line,
                                   allocates ? variable_of_argument(tokens, name + 2) : ""));
  tokens.append(tokens.partner(name + 1), ")");
}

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
