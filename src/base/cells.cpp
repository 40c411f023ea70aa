#include "base/cells.hpp"

#include "base/text.hpp"

namespace assay {
namespace {

constexpr std::size_t npos = std::string_view::npos;

std::size_t skip_spaces(std::string_view line, std::size_t at) {
  while (at < line.size() && line[at] == ' ') {
    ++at;
  }
  return at;
}

/// The quote that a separator or the line's end follows.
std::size_t find_closing_quote(std::string_view line, std::size_t from, char separator,
                               bool& has_doubled) {
  for (std::size_t at = from; (at = line.find('"', at)) != npos; ++at) {
    if (at + 1 < line.size() && line[at + 1] == '"') {
      has_doubled = true;
      ++at;
    } else if (const std::size_t next = skip_spaces(line, at + 1);
               next == line.size() || line[next] == separator) {
      return at;
    }
  }
  return npos;
}

}  // namespace

bool Cells::split(std::string_view line, char separator) {
  cells_.clear();
  unquoted_.clear();
  for (std::size_t at = 0; at <= line.size(); ++at) {
    at = skip_spaces(line, at);
    const std::size_t start = at;
    if (at < line.size() && line[at] == '"') {
      bool has_doubled = false;
      const std::size_t end = find_closing_quote(line, start + 1, separator, has_doubled);
      if (end == npos) {
        cells_.push_back(line.substr(start + 1));
        return false;
      }
      const std::string_view text = trimmed(line.substr(start + 1, end - start - 1));
      if (has_doubled) {
        unquoted_.reserve(line.size());  // All at once, so that no view of it moves.
      }
      cells_.push_back(has_doubled ? without_doubled_quotes(text) : text);
      at = skip_spaces(line, end + 1);
    } else {
      std::size_t end = start;
      for (; at < line.size() && line[at] != separator; ++at) {
        end = line[at] != ' ' ? at + 1 : end;
      }
      cells_.emplace_back(line.data() + start, end - start);
    }
  }
  while (!cells_.empty() && cells_.back().empty()) {
    cells_.pop_back();
  }
  return true;
}

void Cells::rejoin(std::size_t first, std::size_t count) {
  const auto from = cells_.begin() + static_cast<std::ptrdiff_t>(first);
  const auto last = from + static_cast<std::ptrdiff_t>(count - 1);
  if (unquoted_.empty()) {  // Otherwise the two ends might not lie in one buffer.
    *from = {from->begin(), last->end()};
    cells_.erase(from + 1, last + 1);
  }
}

std::string_view Cells::without_doubled_quotes(std::string_view text) {
  const std::size_t start = unquoted_.size();
  for (std::size_t at = 0; at < text.size(); ++at) {
    unquoted_ += text[at];
    at += text.substr(at).starts_with("\"\"") ? 1 : 0;
  }
  return std::string_view(unquoted_).substr(start);
}

}  // namespace assay
