#include "evidence/redact/pattern.hpp"

#include <array>
#include <stdexcept>

namespace assay::evidence {
namespace {

// With the whole match, which RE2 counts as a group.
constexpr int max_groups = 32;

}  // namespace

Pattern::Pattern(std::string_view expression)
    : expression_(with_pieces_expanded(expression), RE2::Latin1) {
  // A pattern that RE2 refuses matches nothing, and would let through what it is there to hide.
  if (!expression_.ok() || expression_.NumberOfCapturingGroups() >= max_groups) {
    throw std::logic_error("a pattern of the redactor is unusable: " + expression_.pattern());
  }
}

bool Pattern::matches_all_of(std::string_view text) const {
  return RE2::FullMatch({text.data(), text.size()}, expression_);
}

bool Pattern::occurs_in(std::string_view text) const {
  return RE2::PartialMatch({text.data(), text.size()}, expression_);
}

std::optional<std::string_view> Pattern::next_group(std::string_view text,
                                                    std::size_t start) const {
  std::array<re2::StringPiece, max_groups> groups;
  const int count = expression_.NumberOfCapturingGroups() + 1;
  if (start >= text.size() || !expression_.Match({text.data(), text.size()}, start, text.size(),
                                                 RE2::UNANCHORED, groups.data(), count)) {
    return std::nullopt;
  }
  for (int index = 1; index < count; ++index) {
    if (!groups[index].empty()) {
      return std::string_view(groups[index].data(), groups[index].size());
    }
  }
  throw std::logic_error("a pattern of the redactor matched no group: " + expression_.pattern());
}

std::optional<std::string_view> Pattern::first_group_in(std::string_view text) const {
  return next_group(text, 0);
}

std::string Pattern::replace_groups(std::string_view text, const Replace& replace) const {
  std::string result;
  result.reserve(text.size());
  std::size_t done = 0;
  while (const std::optional<std::string_view> group = next_group(text, done)) {
    const auto start = static_cast<std::size_t>(group->data() - text.data());
    result += text.substr(done, start - done);
    result += replace(*group);
    done = start + group->size();
  }
  result += text.substr(done);
  return result;
}

}  // namespace assay::evidence
