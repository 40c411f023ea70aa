#include "port/source/text.hpp"

#include <algorithm>
#include <array>

namespace assay::port {

SourceText::SourceText(std::string file, std::string text)
    : file_(std::move(file)),
      text_(std::move(text)),
      tokens_(compile::tokenize_source(text_)),
      partners_(tokens_.size(), tokens_.size()) {
  find_line_starts();
  find_directives();
  pair_brackets();
}

void SourceText::find_line_starts() {
  for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) {
    line_starts_.push_back(at + 1);
  }
}

void SourceText::find_directives() {
  for (std::size_t index = 0; index < size(); ++index) {
    if (!tokens_[index].starts_line || !tokens_[index].is("#")) {
      continue;
    }
    std::size_t end = index + 1;
    while (end < size() && !tokens_[end].starts_line) {
      ++end;
    }
    directives_.push_back({{index, end}, (*this)[index + 1].text});
  }
}

void SourceText::pair_brackets() {
  // Each kind is paired by itself, so a brace that an #if leaves open does not upset parentheses.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kinds{
      {{"(", ")"}, {"[", "]"}, {"{", "}"}}};
  for (const auto& [opener, closer] : kinds) {
    std::vector<std::size_t> unclosed;
    for (std::size_t index = 0; index < size(); ++index) {
      if (tokens_[index].is(opener)) {
        unclosed.push_back(index);
      } else if (tokens_[index].is(closer) && !unclosed.empty()) {
        partners_[index] = unclosed.back();
        partners_[unclosed.back()] = index;
        unclosed.pop_back();
      }
    }
  }
}

const Token& SourceText::operator[](std::size_t index) const {
  static const Token nothing;
  return index < size() ? tokens_[index] : nothing;
}

const Directive* SourceText::directive_of(std::size_t index) const {
  const auto found = std::ranges::upper_bound(directives_, index, {}, &Directive::end);
  return found != directives_.end() && found->begin <= index ? &*found : nullptr;
}

std::vector<Include> SourceText::includes() const {
  std::vector<Include> found;
  for (const Directive& directive : directives_) {
    if (directive.name != "include") {
      continue;
    }
    const TokenRange operand{directive.begin + 2, directive.end};
    const std::string spelled = spell(operand);
    const bool is_quoted = spelled.starts_with('"');
    // Any other operand is a macro, which only a preprocessor could follow.
    if (spelled.size() > 2 && (is_quoted || spelled.starts_with('<'))) {
      const std::size_t close = spelled.find_first_of("\">", 1);
      found.push_back(
          {.name = spelled.substr(1, close - 1), .is_quoted = is_quoted, .tokens = operand});
    }
  }
  return found;
}

std::size_t SourceText::offset_of(std::size_t index) const {
  return index < size() ? tokens_[index].text.data() - text_.data() : text_.size();
}

std::size_t SourceText::end_of(std::size_t index) const {
  return offset_of(index) + (*this)[index].text.size();
}

unsigned SourceText::line_at(std::size_t offset) const {
  return static_cast<unsigned>(std::ranges::upper_bound(line_starts_, offset) -
                               line_starts_.begin());
}

std::size_t SourceText::token_at(std::size_t offset) const {
  const auto begins_earlier = [&](const Token& token) {
    return token.text.data() < &text_[offset];
  };
  return std::ranges::partition_point(tokens_, begins_earlier) - tokens_.begin();
}

std::vector<TokenRange> SourceText::items(std::size_t open, std::string_view separator) const {
  const std::size_t close = open < size() ? partner(open) : size();
  if (close == size() || close <= open + 1) {
    return {};
  }
  std::vector<TokenRange> found{{open + 1, close}};
  for (std::size_t index = open + 1; index < close; ++index) {
    if (tokens_[index].is(separator)) {
      found.back().end = index;
      found.push_back({index + 1, close});
    } else if (partner(index) > index && partner(index) < close) {
      index = partner(index);  // A separator within an inner bracket does not count.
    }
  }
  return found;
}

std::string SourceText::spell(TokenRange range) const {
  if (range.begin >= range.end) {
    return "";
  }
  const std::size_t start = offset_of(range.begin);
  return text_.substr(start, end_of(range.end - 1) - start);
}

std::string SourceText::indent_at(std::size_t offset) const {
  const std::size_t start = line_starts_[line_at(offset) - 1];
  return text_.substr(start, text_.find_first_not_of(" \t", start) - start);
}

std::string_view SourceText::line_end() const {
  if (line_starts_.size() < 2) {
    return "\n";
  }
  const std::string_view first_line(text_.data(), line_starts_[1]);
  return first_line.ends_with("\r\n") ? "\r\n" : "\n";
}

Edit SourceText::replace(TokenRange range, std::string text) const {
  return {file_, offset_of(range.begin), end_of(range.end - 1), std::move(text)};
}

Edit SourceText::replace(std::size_t index, std::string text) const {
  return replace({index, index + 1}, std::move(text));
}

Edit SourceText::insert(std::size_t offset, std::string text) const {
  return {file_, offset, offset, std::move(text)};
}

std::optional<std::size_t> SourceText::offset_below_hip_header() const {
  const Directive* const first = directive_of(0);
  if (first == nullptr || !spell(*first).ends_with("hip/hip_runtime.h>")) {
    return std::nullopt;
  }
  const std::size_t directive_end = end_of(first->end - 1);
  const std::size_t newline = text_.find('\n', directive_end);
  if (newline >= offset_of(first->end)) {
    return std::nullopt;  // The file ends on this line.
  }
  // A comment that opens after the header may run on into the next line.
  const bool opens_comment = text_.find("/*", directive_end) < newline;
  if (opens_comment) {
    return std::nullopt;
  }
  return newline + 1;
}

Edit SourceText::add_directive(const std::string& directive) const {
  const std::size_t offset = offset_below_hip_header().value_or(offset_of(0));
  return insert(offset, directive + std::string(line_end()));
}

Sources read_sources(const Files& files) {
  Sources sources;
  for (const auto& [file, text] : files) {
    sources.try_emplace(file, file, text);
  }
  return sources;
}

bool is_triple_at(const SourceText& source, std::size_t index, std::string_view spelling) {
  return source[index].is(spelling) && source[index + 1].is(spelling) &&
         source[index + 2].is(spelling);
}

bool is_declared_at(const SourceText& source, std::size_t index) {
  // Where the type would stand, if this is `T name`, `T* name` or `T& name`.
  std::size_t type = index - 1;
  while (source[type].is_any({"*", "&"})) {
    --type;
  }

  // `#define NAME` declares NAME. In `#define NAME value`, NAME is not the type of `value`.
  const Directive* const directive = source.directive_of(index);
  if (directive != nullptr && type <= directive->begin + 2) {
    const bool follows_keyword = type == directive->begin + 1;
    return follows_keyword && directive->name == "define";
  }
  // The last word of a directive is not the type of the word that opens the next line.
  const bool is_in_directive = directive != nullptr;
  const bool type_is_in_directive = source.directive_of(type) != nullptr;
  if (is_in_directive != type_is_in_directive) {
    return false;
  }

  const Token& word = source[type];
  const bool precedes_expression =
      word.is_any({"return", "case", "else", "do", "throw", "sizeof", "new", "delete"});
  const bool precedes_type = word.is_any(
      {"const", "volatile", "static", "extern", "inline", "constexpr", "typedef", "typename"});
  if (!word.is_word() || precedes_expression || precedes_type) {
    return false;
  }
  if (type + 1 == index) {
    return true;
  }
  // `a * b` is a product, unless it follows a word such as const or begins a statement.
  const Token& before = source[type - 1];
  const bool begins_statement = before.text.empty() || before.is_any({";", "{", "}"});
  return before.is_word() || begins_statement;
}

}  // namespace assay::port
