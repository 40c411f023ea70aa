#pragma once

#include "base/files.hpp"

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace assay::hardware {

/// One row of the catalogue. docs/hardware.md lists the columns.
struct Part {
  std::string name;
  std::map<std::string, std::string, std::less<>> texts;
  std::map<std::string, double, std::less<>> numbers;
  std::set<std::string, std::less<>> unverified;

  [[nodiscard]] std::string text(std::string_view column) const;
  [[nodiscard]] std::optional<double> number(std::string_view column) const;

  /// How many devices the runtime shows for one package.
  [[nodiscard]] int dies() const;
  [[nodiscard]] bool is_nvidia() const { return text("target").starts_with("sm_"); }
};

using Catalogue = std::vector<Part>;

Catalogue parse_catalogue(std::string_view text, const std::string& origin);

/// The built-in parts, and those in $ASSAY_DEVICES or else assay/devices.tsv in the user's
/// configuration folder. A user's part replaces a built-in one of the same name.
Catalogue load_catalogue();

/// data/devices.tsv, compiled in.
extern const char* const built_in_catalogue;

}  // namespace assay::hardware
