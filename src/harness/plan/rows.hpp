#pragma once

#include "harness/plan/plan.hpp"
#include "harness/problem/declaration.hpp"

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace assay {

struct RowChoice {
  std::function<bool(const DeclaredVariant&)> is_wanted;
  std::optional<std::string> baseline;
  std::string device_id;
  std::string no_gpu_reason;
};

/// The wanted variants and their baselines, each paired with the last-declared baseline of its
/// own precision and scope. Those that cannot run are marked skipped, and the rest are pending.
void add_rows(Case& planned, const Declaration& declaration, const RowChoice& choice);

/// Gives that flag to the rows whose precision or scope is not their baseline's, and to no others.
void flag_unlike_baselines(std::vector<Result>& rows);

}  // namespace assay
