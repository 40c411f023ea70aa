#include "base/text.hpp"
#include "report/terminal.hpp"

#include <fmt/core.h>

#include <set>

namespace assay::report {
namespace {

/// As wide as the flag's truth, so that it is said once.
std::string subject_of(const Flag& flag, const Result& row) {
  switch (flag.kind) {
    case FlagKind::shared_device: return row.device;
    case FlagKind::shape_dependent:
    case FlagKind::unlike_baseline: return row.kernel_name();
    default: return row.kernel_name() + " " + shape_text(row.dims);
  }
}

}  // namespace

std::string findings_text(const std::vector<Result>& results) {
  std::string text;
  std::set<std::string> said;
  const auto say = [&](const std::string& line) {
    if (said.insert(line).second) {
      text += printable(line) + "\n";
    }
  };
  for (const Result& row : results) {
    if (row.failure) {
      say(fmt::format("FAIL {} {}: {}.", row.kernel_name(), shape_text(row.dims),
                      row.failure->message));
      for (const std::string& line : split(row.failure->traceback.value_or(""), "\n")) {
        text += "  " + printable(line) + "\n";
      }
    }
    for (const Flag& flag : row.flags) {
      say(fmt::format("FLAG {}: {}.", subject_of(flag, row), flag.message));
    }
    if (const FaultyInput* const input = row.faulty_input(); input != nullptr && input->command) {
      say("  To repeat it: " + *input->command);
    }
  }
  return text.empty() ? "" : "\n" + text;
}

}  // namespace assay::report
