#include "lanes/rewrite/statements.hpp"

#include "base/error.hpp"
#include "lanes/rewrite/idioms.hpp"

#include <fmt/core.h>

#include <utility>

namespace assay::lanes {
namespace {

// An else-if chain nests without brackets, so the limit on brackets does not bound the recursion.
constexpr unsigned max_statement_depth = 4 * TokenList::max_nesting;

bool names_cross_lane_function(const Token& token) {
  const std::string_view name = token.text;
  return name.starts_with("__shfl") || name.starts_with("__ballot") ||
         name.starts_with("__match_") || name.starts_with("__reduce_") ||
         token.is_any({"__any", "__all", "__any_sync", "__all_sync", "__activemask"});
}

bool is_cross_lane_call(const TokenList& tokens, std::size_t index) {
  // A qualified name cannot be wrapped from its last part, and may be another library's.
  const bool is_qualified = tokens[index - 1].is("::");
  return tokens[index + 1].is("(") && !is_qualified && names_cross_lane_function(tokens[index]);
}

// NOLINTBEGIN(misc-no-recursion): max_statement_depth bounds it.

/// A recursive-descent parser of statements that edits them as it goes. Each function that takes
/// the index at which a construct begins returns the index after it.
class Instrumenter {
 public:
  Instrumenter(TokenList& tokens, std::size_t body) : tokens_(tokens), idioms_(tokens, body) {}

  void function_body(std::size_t open) {
    tokens_.append(open, fmt::format("const ::assay::lanes::Scope assay_function({}, {}, {});",
                                     open, tokens_[open].file, tokens_[open].line));
    // A lambda's return leaves only the lambda, whatever branches stand round it.
    const unsigned outer_branch_depth = std::exchange(branch_depth_, 0);
    block(open);
    branch_depth_ = outer_branch_depth;
  }

 private:
  std::size_t block(std::size_t open) {
    const std::size_t outer_end = std::exchange(block_end_, tokens_.partner(open));
    std::size_t index = open + 1;
    while (index < tokens_.partner(open)) {
      index = statement(index);
    }
    block_end_ = outer_end;
    return tokens_.after(open);
  }

  std::size_t statement(std::size_t index) {
    ++statement_depth_;
    if (statement_depth_ > max_statement_depth) {
      throw bad_input("{}:{}: error: statements nest past the limit of {}", tokens_[index].file,
                      tokens_[index].line, max_statement_depth);
    }
    const std::size_t next = unlabelled_statement(skip_labels(index));
    --statement_depth_;
    return next;
  }

  /// Also erases pragmas and attributes, which would otherwise apply to the added call.
  std::size_t skip_labels(std::size_t index) {
    for (;;) {
      const Token& token = tokens_[index];
      const bool is_attribute = token.is("[") && tokens_[index + 1].is("[");
      const bool is_label = token.is("case") || (token.is_word() && tokens_[index + 1].is(":"));
      if (token.kind == Token::Kind::directive || is_attribute) {
        tokens_.erase(index, tokens_.after(index));
        index = tokens_.after(index);
      } else if (is_label) {
        index = tokens_.find(index, ":") + 1;
      } else {
        return index;
      }
    }
  }

  std::size_t unlabelled_statement(std::size_t index) {
    const Token& token = tokens_[index];
    if (token.is("{")) {
      return block(index);
    }
    if (token.is("try")) {
      return try_block(index);
    }
    if (token.is("}") || index >= tokens_.size()) {
      return index;  // There is no statement, as after a label that ends a block.
    }
    tokens_.prepend(index, fmt::format("::assay::lanes::at({}, {}{});", index, token.line,
                                       kind_argument(index)));
    if (token.is_any({"for", "while", "do"})) {
      return loop(index);
    }
    if (token.is("switch")) {
      return rejoin_before(controlled_statement(condition(index)));
    }
    if (token.is("if")) {
      return rejoin_before(if_statement(index));
    }
    if (token.is_any({"break", "continue", "goto"})) {
      rejoin_before(index);
    }
    return simple_statement(index);
  }

  [[nodiscard]] std::string_view kind_argument(std::size_t statement) const {
    if (idioms_.is_lone_atomic(statement)) {
      return ", ::assay::lanes::abi::StatementKind::lone_atomic";
    }
    if (idioms_.has_swap(statement, block_end_)) {
      return ", ::assay::lanes::abi::StatementKind::before_swap";
    }
    return "";
  }

  std::size_t rejoin_before(std::size_t next) {
    tokens_.prepend(next, "::assay::lanes::rejoin();");
    return next;
  }

  std::size_t try_block(std::size_t keyword) {
    std::size_t next = block(keyword + 1);
    while (tokens_[next].is("catch")) {
      const std::size_t handler = tokens_.after(next + 1);
      next = block(handler);
    }
    return next;
  }

  std::size_t if_statement(std::size_t keyword) {
    const std::size_t next = controlled_statement(condition(keyword));
    if (tokens_[next].is("else")) {
      return controlled_statement(next + 1);
    }
    return next;
  }

  std::size_t loop(std::size_t keyword) {
    constexpr std::string_view turn = "const ::assay::lanes::Turn assay_turn{};";
    tokens_.prepend(
        keyword,
        fmt::format("{{const ::assay::lanes::Scope assay_loop(::assay::lanes::abi::LoopKind::{});",
                    idioms_.is_open_ended(keyword) ? "open_ended" : "counted"));
    std::size_t next = 0;
    if (tokens_[keyword].is("do")) {
      const std::size_t while_keyword = controlled_statement(keyword + 1, turn);
      const std::size_t semicolon = condition(while_keyword);
      next = semicolon + 1;
    } else {
      next = controlled_statement(condition(keyword), turn);
    }
    close_brace_before(next);
    return next;
  }

  /// The parentheses after a keyword.
  std::size_t condition(std::size_t keyword) {
    const std::size_t open = tokens_.find(keyword, "(");
    expression(open, tokens_.after(open));
    return tokens_.after(open);
  }

  /// The body of an if, a switch or a loop. It gains braces, so that it can take the added calls,
  /// and `prologue` goes first within them.
  std::size_t controlled_statement(std::size_t index, std::string_view prologue = "") {
    tokens_.prepend(index, fmt::format("{{{}", prologue));
    ++branch_depth_;
    const std::size_t next = statement(index);
    --branch_depth_;
    close_brace_before(next);
    return next;
  }

  /// The brace is prepended to the next token, and not appended to the last one, because prepended
  /// texts print in the order of the calls: the innermost brace first.
  void close_brace_before(std::size_t next) { tokens_.prepend(next, "}"); }

  /// A statement that holds no other, and ends at a semicolon.
  std::size_t simple_statement(std::size_t index) {
    const Token& token = tokens_[index];
    const std::size_t end = tokens_.find(index, ";");
    if (token.is("return") && branch_depth_ > 0) {
      tokens_.prepend(index, "::assay::lanes::return_early();");
    }
    const bool runs_no_code =
        token.is_any({"constexpr", "static_assert", "using", "struct", "class", "union"});
    if (token.is_any({"asm", "__asm", "__asm__"})) {
      assembly(index, end);
    } else if (!runs_no_code) {
      expression(index, end);
    }
    if (tokens_[end].is(";")) {
      return end + 1;
    }
    // The semicolon is missing, which the compiler will report. The parser must still advance.
    return std::max(end, index + 1);
  }

  /// The CPU cannot run GPU assembly. `asm("" ::: "memory")` only steers the compiler, and is
  /// dropped.
  void assembly(std::size_t index, std::size_t end) {
    const std::size_t text = tokens_.find(index, "(") + 1;
    const bool is_empty =
        tokens_[text].is("\"\"") && tokens_[text + 1].kind != Token::Kind::literal;
    tokens_.erase(index, end);
    tokens_.replace(index, is_empty ? "" : "::assay::lanes::refuse_assembly()");
  }

  /// Finds the control flow within an expression: lambdas, and calls that only some lanes reach.
  void expression(std::size_t begin, std::size_t end) {
    bool is_conditional = false;
    for (std::size_t index = begin; index < end; ++index) {
      if (tokens_[index].is_any({"?", "&&", "||"})) {
        is_conditional = true;
      }
      if (const auto body = lambda_body(tokens_, index)) {
        // `[] __device__ (...) {}` is instrumented when the rewriter comes to its marker.
        const Token& after_captures = tokens_[tokens_.after(index)];
        if (!is_marker(after_captures) && !after_captures.is("__host__")) {
          function_body(*body);
        }
        index = tokens_.partner(*body);
      } else if (is_conditional && is_cross_lane_call(tokens_, index)) {
        wrap_conditional_call(index);
      }
    }
  }

  /// In `c ? __shfl(a, 0) : __shfl(b, 1)`, each call gets a scope of its own, so that the runtime
  /// does not take the lanes of both for one exchange.
  void wrap_conditional_call(std::size_t name) {
    tokens_.prepend(
        name,
        fmt::format("::assay::lanes::leave_with((::assay::lanes::abi::enter_conditional_call({}),",
                    name));
    tokens_.append(tokens_.partner(name + 1), "))");
  }

  TokenList& tokens_;
  Idioms idioms_;
  std::size_t block_end_ = 0;  ///< The closing brace of the innermost block.
  unsigned statement_depth_ = 0;
  unsigned branch_depth_ = 0;  ///< Branches and loops round this statement, in its own function.
};
// NOLINTEND(misc-no-recursion)

}  // namespace

void instrument_body(TokenList& tokens, std::size_t open) {
  Instrumenter(tokens, open).function_body(open);
}

}  // namespace assay::lanes
