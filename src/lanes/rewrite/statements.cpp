#include "lanes/rewrite/statements.hpp"

#include "base/error.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace assay::lanes {
namespace {

// An else-if chain nests without brackets.
constexpr unsigned max_statement_depth = 4 * TokenList::max_nesting;

bool is_cross_lane_call(const TokenList& tokens, std::size_t index) {
  const std::string_view name = tokens[index].text;
  const auto has_prefix = [&](std::string_view prefix) { return name.starts_with(prefix); };
  constexpr std::array prefixes{"__shfl", "__ballot", "__match_", "__reduce_"};
  return tokens[index + 1].is("(") && !tokens[index - 1].is("::") &&
         (std::ranges::any_of(prefixes, has_prefix) ||
          tokens[index].is_any({"__any", "__all", "__any_sync", "__all_sync", "__activemask"}));
}

// NOLINTBEGIN(misc-no-recursion): to the limit above.
class Instrumenter {
 public:
  explicit Instrumenter(TokenList& tokens) : tokens_(tokens) {}

  void function(std::size_t open) {
    tokens_.append(open, fmt::format("const ::assay::lanes::Scope assay_function({}, {}, {});",
                                     open, tokens_[open].file, tokens_[open].line));
    const unsigned outer_branches = std::exchange(branches_, 0);
    block(open);
    branches_ = outer_branches;
  }

 private:
  void mark(std::size_t index) {
    tokens_.prepend(index, fmt::format("::assay::lanes::at({}, {});", index, tokens_[index].line));
  }

  /// Closes a brace that was opened round the statement before `next`. It goes before the next
  /// token, since that is edited in the order of closing: the innermost first.
  std::size_t close_before(std::size_t next) {
    tokens_.prepend(next, "}");
    return next;
  }

  /// The body of an if or a loop, in braces of its own, so that it can take further statements.
  std::size_t nested(std::size_t index, std::string_view opening = "") {
    tokens_.prepend(index, fmt::format("{{{}", opening));
    ++branches_;
    const std::size_t next = statement(index);
    --branches_;
    return close_before(next);
  }

  /// The parentheses after a keyword.
  std::size_t condition(std::size_t keyword) {
    const std::size_t open = tokens_.find(keyword, "(");
    expression(open, tokens_.after(open));
    return tokens_.after(open);
  }

  std::size_t loop(std::size_t index) {
    constexpr std::string_view turn = "const ::assay::lanes::Turn assay_turn{};";
    tokens_.prepend(index, "{const ::assay::lanes::Scope assay_loop;");
    return close_before(tokens_[index].is("do") ? condition(nested(index + 1, turn)) + 1
                                                : nested(condition(index), turn));
  }

  std::size_t block(std::size_t open) {
    for (std::size_t index = open + 1; index < tokens_.partner(open);) {
      index = statement(index);
    }
    return tokens_.after(open);
  }

  /// Edits the statement at `index`, and returns the index after it.
  std::size_t statement(std::size_t index) {
    if (++depth_ > max_statement_depth) {
      throw bad_input("{}:{}: error: statements nest past the limit of {}", tokens_[index].file,
                      tokens_[index].line, max_statement_depth);
    }
    const std::size_t next = bare_statement(skip_labels(index));
    --depth_;
    return next;
  }

  /// Pragmas and attributes go too: they would come to stand before what is added.
  std::size_t skip_labels(std::size_t index) {
    for (;;) {
      const Token& token = tokens_[index];
      if (token.kind == Token::Kind::directive || (token.is("[") && tokens_[index + 1].is("["))) {
        tokens_.erase(index, tokens_.after(index));
        index = tokens_.after(index);
      } else if (token.is("case") || (token.is_word() && tokens_[index + 1].is(":"))) {
        index = tokens_.find(index, ":") + 1;
      } else {
        return index;
      }
    }
  }

  std::size_t bare_statement(std::size_t index) {
    const Token& token = tokens_[index];
    if (token.is("{")) {
      return block(index);
    }
    if (token.is("try")) {
      for (index = block(index + 1); tokens_[index].is("catch");) {
        index = block(tokens_.after(index + 1));
      }
      return index;
    }
    if (token.is("}") || index >= tokens_.size()) {
      return index;
    }
    mark(index);
    if (token.is_any({"for", "while", "do"})) {
      return loop(index);
    }
    if (token.is("switch")) {
      return nested(condition(index));
    }
    if (token.is("if")) {
      const std::size_t next = nested(condition(index));
      return tokens_[next].is("else") ? nested(next + 1) : next;
    }
    const std::size_t end = tokens_.find(index, ";");
    if (token.is("return") && branches_ > 0) {
      tokens_.prepend(index, "::assay::lanes::return_early();");
    }
    if (token.is_any({"asm", "__asm", "__asm__"})) {
      assembly(index, end);
    } else if (!token.is_any({"constexpr", "static_assert", "using", "struct", "class", "union"})) {
      expression(index, end);
    }
    return tokens_[end].is(";") ? end + 1 : std::max(end, index + 1);
  }

  /// Assembly with no text only steers the compiler.
  void assembly(std::size_t index, std::size_t end) {
    const std::size_t text = tokens_.find(index, "(") + 1;
    const bool is_empty =
        tokens_[text].is("\"\"") && tokens_[text + 1].kind != Token::Kind::literal;
    tokens_.erase(index, end);
    tokens_.replace(index, is_empty ? "" : "::assay::lanes::refuse_assembly()");
  }

  void expression(std::size_t begin, std::size_t end) {
    bool is_conditional = false;
    for (std::size_t index = begin; index < end; ++index) {
      is_conditional |= tokens_[index].is_any({"?", "&&", "||"});
      if (const auto body = lambda_body(tokens_, index)) {
        // One with a marker of its own is found by that.
        if (!is_marker(tokens_[tokens_.after(index)]) &&
            !tokens_[tokens_.after(index)].is("__host__")) {
          function(*body);
        }
        index = tokens_.partner(*body);
      } else if (is_conditional && is_cross_lane_call(tokens_, index)) {
        tokens_.prepend(index, fmt::format("::assay::lanes::leave_with((::assay::lanes::abi::"
                                           "enter_conditional_call({}),",
                                           index));
        tokens_.append(tokens_.partner(index + 1), "))");
      }
    }
  }

  TokenList& tokens_;
  unsigned depth_ = 0;
  unsigned branches_ = 0;  ///< Branches and loops round this statement, in its own function.
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void instrument_body(TokenList& tokens, std::size_t open) { Instrumenter(tokens).function(open); }

}  // namespace assay::lanes
