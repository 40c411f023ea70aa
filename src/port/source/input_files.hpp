// The user's files while a project is being found. Their paths are absolute, because the project's
// root is not known until every header has been reached.
#pragma once

#include "port/source/project.hpp"

namespace assay::port {

constexpr std::uintmax_t max_source_bytes = 16 << 20;

/// A file that a compiler is run on, by its extension.
bool is_unit_file(const fs::path& file);

/// A unit or a header, by its extension.
bool is_source_file(const fs::path& file);

/// The nearest of `folder` and its ancestors that holds `file`.
fs::path common_folder(fs::path folder, const fs::path& file);

class InputFiles {
 public:
  /// The folder that the user named, or else the nearest one that holds the named files.
  fs::path folder;

  /// The files of that folder, or else the named files.
  std::vector<fs::path> listed;

  /// Reads a source on first use. Null if it does not exist or belongs to the system, and also if
  /// it cannot be read, which adds to errors().
  const SourceText* text_of(const fs::path& file);

  /// The unit's own file and all that it includes. Where its flags do not lead to a header, and
  /// just one listed file has that name, this adds the missing -I to the unit.
  std::set<std::string> read_with_includes(Unit& unit);

  /// Every source that has been read.
  [[nodiscard]] const Sources& texts() const { return texts_; }
  [[nodiscard]] const std::vector<std::string>& errors() const { return errors_; }

 private:
  [[nodiscard]] bool belongs_to_system(const fs::path& file) const;

  /// The folder in which an include would find a listed file, if exactly one file fits.
  [[nodiscard]] std::optional<std::string> guess_include_folder(const Include& include) const;

  Sources texts_;
  std::set<fs::path> unreadable_;
  std::vector<std::string> errors_;
};

}  // namespace assay::port
