// What doctor reports. docs/record.md describes every field.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace assay {

struct CheckupItem {
  std::string name;
  std::string unlocks;
  std::string remedy;
  std::optional<std::string> found;  ///< Its version or its path.
  std::optional<std::string> fault;  ///< Why it is not found, if there is more to say.
};

struct Checkup {
  std::string assay_version;
  std::string folder;
  std::vector<CheckupItem> devices;
  std::vector<CheckupItem> compilers;
  std::vector<CheckupItem> profilers;
  std::vector<CheckupItem> others;
};

}  // namespace assay
