#include "port/source/text.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <tuple>

namespace assay::port {

namespace {

std::vector<Edit> applicable(std::vector<Edit> edits) {
  // At one place, insertions come first and in the order given, and then the widest replacement.
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) {
    return std::tuple(std::string_view(edit.file), edit.begin, edit.end > edit.begin, ~edit.end);
  });
  std::vector<Edit> kept;
  std::set<Edit> seen;
  for (Edit& edit : edits) {
    if ((kept.empty() || kept.back().file != edit.file || kept.back().end <= edit.begin) &&
        seen.insert(edit).second) {
      kept.push_back(std::move(edit));
    }
  }
  return kept;
}

}  // namespace

Files apply_edits(Files files, std::vector<Edit> edits) {
  edits = applicable(std::move(edits));
  for (auto edit = edits.begin(); edit != edits.end();) {
    const std::string& file = edit->file;
    std::string& text = files.at(file);
    std::string edited;
    std::size_t copied = 0;
    for (; edit != edits.end() && edit->file == file; ++edit) {
      edited.append(text, copied, edit->begin - copied).append(edit->text);
      copied = edit->end;
    }
    text = edited.append(text, copied);
  }
  return files;
}

unsigned line_before_edits(const SourceText& source, std::vector<Edit> edits, unsigned line) {
  std::erase_if(edits, [&](const Edit& edit) { return edit.file != source.file(); });
  std::int64_t before = line;
  for (const Edit& edit : applicable(std::move(edits))) {
    const unsigned first = source.line_at(edit.begin);
    const auto added = std::ranges::count(edit.text, '\n');
    if (before < first + added) {
      return static_cast<unsigned>(std::min<std::int64_t>(before, first));
    }
    before -= added - (source.line_at(edit.end) - first);
  }
  return static_cast<unsigned>(before);
}

SourceText::SourceText(std::string file, std::string text)
    : file_(std::move(file)),
      text_(std::move(text)),
      tokens_(compile::tokenize_source(text_)),
      partners_(tokens_.size(), tokens_.size()) {
  for (std::size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) {
    line_starts_.push_back(at + 1);
  }
  constexpr std::string_view openers = "([{";
  constexpr std::string_view closers = ")]}";
  std::array<std::vector<std::size_t>, openers.size()> open;
  for (std::size_t index = 0; index < size(); ++index) {
    const Token& token = tokens_[index];
    if (token.starts_line && token.is("#")) {
      directives_.push_back({{index, index + 1}, (*this)[index + 1].text});
    } else if (!token.starts_line && !directives_.empty() && directives_.back().end == index) {
      ++directives_.back().end;
    }
    if (const std::size_t kind = openers.find(token.text); token.text.size() == 1) {
      if (kind != std::string_view::npos) {
        open.at(kind).push_back(index);
      } else if (const std::size_t closed = closers.find(token.text);
                 closed != std::string_view::npos && !open.at(closed).empty()) {
        partners_[index] = open.at(closed).back();
        partners_[open.at(closed).back()] = index;
        open.at(closed).pop_back();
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
    const TokenRange name{directive.begin + 2, directive.end};
    const std::string spelled = directive.name == "include" ? spell(name) : "";
    if (spelled.size() > 2 && (spelled.front() == '"' || spelled.front() == '<')) {
      found.push_back(
          {spelled.substr(1, spelled.find_first_of("\">", 1) - 1), spelled.front() == '"', name});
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
  return std::ranges::partition_point(
             tokens_, [&](const Token& token) { return token.text.data() < &text_[offset]; }) -
         tokens_.begin();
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
      index = partner(index);
    }
  }
  return found;
}

std::string SourceText::spell(TokenRange range) const {
  return range.begin < range.end
             ? text_.substr(offset_of(range.begin), end_of(range.end - 1) - offset_of(range.begin))
             : "";
}

std::string SourceText::indent_at(std::size_t offset) const {
  const std::size_t start = line_starts_[line_at(offset) - 1];
  return text_.substr(start, text_.find_first_not_of(" \t", start) - start);
}

std::string_view SourceText::line_end() const {
  return line_starts_.size() > 1 && line_starts_[1] > 1 && text_[line_starts_[1] - 2] == '\r'
             ? "\r\n"
             : "\n";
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

Edit SourceText::add_directive(const std::string& directive) const {
  const Directive* const first = directive_of(0);
  const bool follows_hip = first != nullptr && spell(*first).ends_with("hip/hip_runtime.h>");
  if (const std::size_t end = follows_hip ? text_.find('\n', end_of(first->end - 1)) : 0;
      follows_hip && end < offset_of(first->end) &&
      text_.substr(0, end).find("/*", end_of(first->end - 1)) == std::string::npos) {
    return insert(end + 1, directive + std::string(line_end()));
  }
  return insert(offset_of(0), directive + std::string(line_end()));
}

Sources read_sources(const Files& files) {
  Sources sources;
  for (const auto& [file, text] : files) {
    sources.try_emplace(file, file, text);
  }
  return sources;
}

bool is_declared_at(const SourceText& source, std::size_t index) {
  std::size_t type = index - 1;
  while (source[type].is_any({"*", "&"})) {
    --type;
  }
  const Directive* const directive = source.directive_of(index);
  if (directive != nullptr && type <= directive->begin + 2) {
    return type == directive->begin + 1 && directive->name == "define";
  }
  const bool is_name = source[type].is_word() &&
                       !source[type].is_any({"return", "case", "else", "sizeof", "new", "delete",
                                             "const", "static", "extern", "inline", "typedef",
                                             "typename", "volatile", "do", "throw", "constexpr"});
  // `a * b` declares only where a statement or a parameter begins.
  return is_name && (directive == nullptr) == (source.directive_of(type) == nullptr) &&
         (type + 1 == index || source[type - 1].is_word() ||
          source[type - 1].is_any({";", "{", "}", ""}));
}

}  // namespace assay::port
