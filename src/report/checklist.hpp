// Whether a record is a result, or only exploration.
#pragma once

#include "record/stored.hpp"

namespace assay::report {

constexpr std::size_t least_samples = 5;

struct ChecklistItem {
  std::string name;
  std::vector<std::string> lacks;  ///< Empty if it holds.
};

struct Checklist {
  std::vector<ChecklistItem> items;

  [[nodiscard]] bool holds() const {
    return std::ranges::all_of(items, [](const ChecklistItem& item) { return item.lacks.empty(); });
  }
};

/// `changed_sources` says what has become of each source that is no longer as it was measured.
Checklist checklist_of(const StoredRecord& record, const std::vector<std::string>& changed_sources);

/// "a, b, c and 9 more".
std::string lacks_text(const ChecklistItem& item);

/// That it is a result, or a line for each item that is missing.
std::string standing_text(const Checklist& checklist);

}  // namespace assay::report
