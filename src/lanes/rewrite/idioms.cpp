#include "lanes/rewrite/idioms.hpp"

#include "base/text.hpp"

#include <set>

namespace assay::lanes {
namespace {

bool names_atomic(const Token& token) {
  return token.text.starts_with("atomic") || token.text.starts_with("__hip_atomic_fetch") ||
         token.is("unsafeAtomicAdd");
}

bool names_swap(const Token& token) {
  return token.text.starts_with("atomicCAS") || contains(token.text, "compare_exchange");
}

bool has_any_within(const std::vector<std::size_t>& places, std::size_t begin, std::size_t end) {
  const auto first = std::ranges::lower_bound(places, begin);
  return first != places.end() && *first < end;
}

/// The tokenizer splits `++` and `+=` into characters.
bool is_step_operator(const Token& first, const Token& second) {
  return first.is_any({"+", "-", "*", "/"}) && (second.is("=") || second.is(first.text));
}

}  // namespace

Idioms::Idioms(const TokenList& tokens, std::size_t body) : tokens_(tokens) {
  for (std::size_t index = body; index < tokens.partner(body); ++index) {
    const Token& token = tokens[index];
    if (token.is_word() && names_atomic(token)) {
      atomics_.push_back(index);
    }
    if (token.is_word() && names_swap(token)) {
      swaps_.push_back(index);
    }
    if (token.is("break")) {
      breaks_.push_back(index);
    }
  }
}

bool Idioms::is_lone_atomic(std::size_t statement) const {
  if (!names_atomic(tokens_[statement]) || names_swap(tokens_[statement]) ||
      !tokens_[statement + 1].is("(")) {
    return false;
  }
  const std::size_t end = tokens_.after(statement + 1);
  return tokens_[end].is(";") && !has_any_within(atomics_, statement + 1, end);
}

bool Idioms::has_swap(std::size_t begin, std::size_t end) const {
  return has_any_within(swaps_, begin, end);
}

bool Idioms::steps_condition(std::size_t body, std::size_t end, std::size_t condition) const {
  std::set<std::string_view> names;
  for (std::size_t index = condition; index < tokens_.partner(condition); ++index) {
    if (tokens_[index].is_word()) {
      names.insert(tokens_[index].text);
    }
  }
  // Only the body's own statements are read, so nested loops take linear time.
  for (std::size_t index = body + 1; index < end; index = tokens_.after(index)) {
    if (names.contains(tokens_[index].text) &&
        (is_step_operator(tokens_[index + 1], tokens_[index + 2]) ||
         is_step_operator(tokens_[index - 2], tokens_[index - 1]))) {
      return true;
    }
  }
  return false;
}

bool Idioms::is_open_ended(std::size_t keyword) const {
  const bool is_do = tokens_[keyword].is("do");
  const std::size_t body = is_do ? keyword + 1 : tokens_.after(keyword + 1);
  const bool has_braces = tokens_[body].is("{");
  const std::size_t end = has_braces ? tokens_.partner(body) : tokens_.find(body, ";");
  if (has_any_within(breaks_, body, end)) {
    return true;
  }
  if (tokens_[keyword].is("for")) {
    const bool has_no_step = tokens_[tokens_.partner(keyword + 1) - 1].is(";");
    return has_no_step;
  }
  const std::size_t condition = is_do ? end + 2 : keyword + 1;
  const bool has_one_test = tokens_.find(condition + 1, "&&") == tokens_.partner(condition);
  return !has_one_test || !steps_condition(has_braces ? body : body - 1, end, condition);
}

}  // namespace assay::lanes
