// Whether two programs printed the same.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace assay {

struct OutputRules {
  /// Numbers with a fraction may differ by this much of their size, or in their last digit.
  double tolerance = 0;

  /// Or by this much at any size, as the errors that a program prints of itself do.
  double floor = 0;

  /// Numbers that come with a unit of time or of rate are not compared.
  bool ignores_times = false;

  /// Lines that hold one of these describe the device, and are not compared.
  std::vector<std::string> device_labels;

  /// What a word of the expected output may have become.
  std::function<std::string(const std::string&)> rename = [](const std::string& word) {
    return word;
  };
};

/// Describes the first line that differs. `expected` holds one or more runs of the reference, and a
/// line that varies among those is not compared. Lines may come in another order, since threads
/// print. Addresses are not compared.
std::optional<std::string> output_difference(const std::vector<std::string>& expected,
                                             const std::string& found, const OutputRules& rules);

}  // namespace assay
