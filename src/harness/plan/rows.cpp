#include "harness/plan/rows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

namespace assay {
namespace {

/// Emulated FP32 promises FP32's accuracy, so it competes with FP32.
Precision class_of(Precision precision) {
  return precision == Precision::fp32_emulated ? Precision::fp32 : precision;
}

bool are_alike(const DeclaredVariant& one, const DeclaredVariant& other) {
  return class_of(one.spec.precision) == class_of(other.spec.precision) &&
         one.scope() == other.scope();
}

const DeclaredVariant* usual_baseline_of(const DeclaredVariant& variant,
                                         const Declaration& declaration, const RowChoice& choice) {
  const DeclaredVariant* named =
      choice.baseline ? declaration.find_variant(*choice.baseline) : nullptr;
  if (named != nullptr && declaration.can_run(*named)) {
    return named;
  }
  for (const DeclaredVariant& candidate : std::views::reverse(declaration.variants())) {
    if (candidate.spec.is_baseline && declaration.can_run(candidate) &&
        are_alike(candidate, variant)) {
      return &candidate;
    }
  }
  return declaration.primary_baseline();
}

/// Under --against, a variant meets its earlier self; one that is new meets the earlier baseline.
const DeclaredVariant* baseline_of(const DeclaredVariant& variant, const Declaration& declaration,
                                   const RowChoice& choice) {
  if (variant.is_earlier) {
    return &variant;
  }
  const DeclaredVariant* const usual = usual_baseline_of(variant, declaration, choice);
  for (const DeclaredVariant* present : {&variant, usual}) {
    if (const DeclaredVariant* const earlier = declaration.earlier_self_of(*present)) {
      return earlier;
    }
  }
  return usual;
}

Result blank_row(const DeclaredVariant& variant, const Declaration& declaration,
                 const RowChoice& choice) {
  RowPlan row{.problem = declaration.problem(),
              .dims = declaration.shape(),
              .variant = variant.spec.name,
              .device = choice.device_id,
              .precision = variant.spec.precision,
              .scope = variant.scope(),
              .note = variant.spec.note,
              .work = declaration.total_work()};
  std::ranges::transform(declaration.dims(), std::back_inserter(row.dim_names), &DeclaredDim::name);
  return {row};
}

/// A name has one row, and a host variant may have this one.
void name_gpu_row(Result& row, Case& planned, const Declaration& declaration) {
  const std::string declared = row.variant;
  while (declaration.find_variant(row.variant) != nullptr ||
         planned.gpu_variants.contains(row.variant)) {
    row.variant += "-gpu";
  }
  planned.gpu_variants[row.variant] = declared;
}

/// Its candidates meet its own baseline, which may be itself in its first configuration.
void add_tunable(Case& planned, Result row, const DeclaredVariant& variant,
                 const Declaration& declaration, const RowChoice& choice) {
  const DeclaredVariant* const baseline = usual_baseline_of(variant, declaration, choice);
  row.baseline = baseline != nullptr ? baseline->spec.name : "";
  row.note.clear();
  const DeclaredSpace& space = variant.space.value();
  planned.tunables.push_back({std::move(row), space.source, space.parameters, space.listed});
}

/// Those that are wanted, and their baselines.
std::set<const DeclaredVariant*> chosen_variants(const Declaration& declaration,
                                                 const RowChoice& choice) {
  std::set<const DeclaredVariant*> chosen;
  for (const DeclaredVariant& variant : declaration.variants()) {
    if (!variant.is_earlier && choice.is_wanted(variant)) {
      chosen.insert(&variant);
      if (declaration.can_run(variant)) {
        chosen.insert(baseline_of(variant, declaration, choice));
      } else if (variant.lacks_default) {
        chosen.insert(usual_baseline_of(variant, declaration, choice));
      }
    }
  }
  return chosen;
}

}  // namespace

void add_rows(Case& planned, const Declaration& declaration, const RowChoice& choice) {
  const std::set<const DeclaredVariant*> chosen = chosen_variants(declaration, choice);
  std::vector<Result>& rows = planned.rows;
  for (const DeclaredVariant& variant : declaration.variants()) {
    if (!chosen.contains(&variant) || (declaration.is_for_gpu() && !variant.spec.on_gpu)) {
      continue;
    }
    Result& row = rows.emplace_back(blank_row(variant, declaration, choice));
    const bool lacks_gpu = variant.spec.on_gpu && !declaration.is_for_gpu();
    if (lacks_gpu) {
      name_gpu_row(row, planned, declaration);
    } else if (variant.spec.duty != detail::Duty::none) {
      planned.duties[row.variant] = variant.spec.duty;
    }
    if (variant.space && !lacks_gpu && (declaration.can_run(variant) || variant.lacks_default) &&
        choice.is_wanted(variant)) {
      add_tunable(planned, row, variant, declaration, choice);
    }
    if (declaration.can_run(variant)) {
      const DeclaredVariant* const baseline = baseline_of(variant, declaration, choice);
      row.baseline = baseline->spec.name;
      row.is_baseline = baseline == &variant;
    } else {
      row.skip(lacks_gpu ? choice.no_gpu_reason : variant.spec.skip_reason);
      if (row.skip_reason.empty()) {
        row.skip_reason = "no reason was given";
      }
    }
  }
  std::ranges::stable_partition(rows, &Result::is_baseline);
  flag_unlike_baselines(rows);
}

void flag_unlike_baselines(std::vector<Result>& rows) {
  for (Result& row : rows) {
    std::erase_if(row.flags,
                  [](const Flag& flag) { return flag.kind == FlagKind::unlike_baseline; });
    const auto baseline = std::ranges::find(rows, row.baseline, &Result::variant);
    if (baseline == rows.end() || (class_of(row.precision) == class_of(baseline->precision) &&
                                   row.scope == baseline->scope)) {
      continue;
    }
    row.flags.push_back(
        {FlagKind::unlike_baseline,
         fmt::format("it is {} {} and its baseline is {} {}, so the claim leaves it out",
                     name_of(row.precision), name_of(row.scope), name_of(baseline->precision),
                     name_of(baseline->scope))});
  }
}

}  // namespace assay
