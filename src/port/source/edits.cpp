#include "port/source/edits.hpp"

#include "port/source/text.hpp"

#include <algorithm>
#include <set>

namespace assay::port {
namespace {

/// At one offset, insertions come first, and then replacements from the widest down.
bool is_applied_before(const Edit& one, const Edit& other) {
  if (one.file != other.file) {
    return one.file < other.file;
  }
  if (one.begin != other.begin) {
    return one.begin < other.begin;
  }
  const bool one_inserts = one.end <= one.begin;
  const bool other_inserts = other.end <= other.begin;
  if (one_inserts != other_inserts) {
    return one_inserts;
  }
  return one.end > other.end;
}

/// In the order of the text, without repeats or overlaps.
std::vector<Edit> applicable_edits(std::vector<Edit> edits) {
  // Insertions at one offset keep the order in which they were given.
  std::ranges::stable_sort(edits, is_applied_before);
  std::vector<Edit> kept;
  std::set<Edit> seen;
  for (Edit& edit : edits) {
    const bool overlaps_previous =
        !kept.empty() && kept.back().file == edit.file && edit.begin < kept.back().end;
    if (!overlaps_previous && !seen.contains(edit)) {
      seen.insert(edit);
      kept.push_back(std::move(edit));
    }
  }
  return kept;
}

/// `edits` must be in the order of the text, and must not overlap.
std::string text_after_edits(const std::string& text, const std::vector<Edit>& edits) {
  std::string edited;
  std::size_t copied_to = 0;
  for (const Edit& edit : edits) {
    edited.append(text, copied_to, edit.begin - copied_to);
    edited.append(edit.text);
    copied_to = edit.end;
  }
  edited.append(text, copied_to);
  return edited;
}

}  // namespace

Files apply_edits(Files files, std::vector<Edit> edits) {
  std::map<std::string, std::vector<Edit>> edits_by_file;
  for (const Edit& edit : applicable_edits(std::move(edits))) {
    edits_by_file[edit.file].push_back(edit);
  }
  for (const auto& [file, its_edits] : edits_by_file) {
    std::string& text = files.at(file);
    text = text_after_edits(text, its_edits);
  }
  return files;
}

unsigned line_before_edits(const SourceText& source, std::vector<Edit> edits, unsigned line) {
  std::erase_if(edits, [&](const Edit& edit) { return edit.file != source.file(); });
  // The edits are undone from the top of the file, until one reaches the line.
  std::int64_t traced = line;
  for (const Edit& edit : applicable_edits(std::move(edits))) {
    const std::int64_t first_line = source.line_at(edit.begin);
    const std::int64_t lines_added = std::ranges::count(edit.text, '\n');
    const std::int64_t lines_removed = source.line_at(edit.end) - first_line;
    if (traced < first_line + lines_added) {
      // A line that the edit added counts as the line at which the edit begins.
      return static_cast<unsigned>(std::min(traced, first_line));
    }
    traced += lines_removed - lines_added;
  }
  return static_cast<unsigned>(traced);
}

}  // namespace assay::port
