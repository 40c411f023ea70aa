// Changes to a few bytes of a source, which leave the rest as its author wrote it.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace assay::port {

class SourceText;

/// Texts by their path from the project's root.
using Files = std::map<std::string, std::string>;

/// Replaces the bytes [begin, end) of a file.
struct Edit {
  std::string file;
  std::size_t begin = 0;
  std::size_t end = 0;
  std::string text;

  auto operator<=>(const Edit&) const = default;
};

/// Edits may come in any order. A repeated edit applies once, and an edit that begins inside
/// another is dropped.
Files apply_edits(Files files, std::vector<Edit> edits);

/// Traces a line of the edited text back to its line in `source`. Edits to other files are ignored.
unsigned line_before_edits(const SourceText& source, std::vector<Edit> edits, unsigned line);

}  // namespace assay::port
