#include "evidence/redact/known_words.hpp"

#include <cctype>

namespace assay::evidence {
namespace {

constexpr std::size_t longest_word = 255;

/// Whether the place before `text[at]` is anywhere but between two letters or digits.
bool is_word_edge(std::string_view text, std::size_t at) {
  const auto is_alphanumeric = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  return at == 0 || at == text.size() || !is_alphanumeric(text[at - 1]) ||
         !is_alphanumeric(text[at]);
}

}  // namespace

bool KnownWords::add(std::string_view word, const std::string& placeholder) {
  if (word.empty() || word.size() > longest_word) {
    return false;
  }
  first_bytes_.set(static_cast<unsigned char>(word.front()));
  return entries_.try_emplace(std::string(word), placeholder).second;
}

const KnownWords::Entries::value_type* KnownWords::longest_at(std::string_view text,
                                                              std::size_t start) const {
  if (!first_bytes_[static_cast<unsigned char>(text[start])] || !is_word_edge(text, start)) {
    return nullptr;
  }
  const Entries::value_type* longest = nullptr;
  for (std::size_t end = start + 1; end <= text.size() && end - start <= longest_word; ++end) {
    if (!is_word_edge(text, end)) {
      continue;
    }
    const std::string_view candidate = text.substr(start, end - start);
    const auto entry = entries_.lower_bound(candidate);
    if (entry == entries_.end() || !entry->first.starts_with(candidate)) {
      break;
    }
    if (entry->first == candidate) {
      longest = &*entry;
    }
  }
  return longest;
}

std::string KnownWords::replace_in(std::string_view text) const {
  std::string result;
  std::size_t done = 0;
  std::size_t at = 0;
  while (at < text.size() && !entries_.empty()) {
    if (const auto* const entry = longest_at(text, at)) {
      result += text.substr(done, at - done);
      result += entry->second;
      at += entry->first.size();
      done = at;
    } else {
      ++at;
    }
  }
  result += text.substr(done);
  return result;
}

}  // namespace assay::evidence
