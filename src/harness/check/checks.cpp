#include "harness/check/checks.hpp"

#include "harness/check/launch_check.hpp"
#include "harness/check/rotation.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay {
namespace {

constexpr double least_repeats = 4;
constexpr double most_repeats = 128;

// Repeats stop at about this many bytes and operations for each variant.
constexpr double repeated_work_on_a_gpu = 0x1p34;
constexpr double repeated_work_on_a_cpu = 0x1p27;

void check_all(Rig& rig, std::span<ActiveVariant> variants) {
  for (ActiveVariant& variant : variants) {
    if (variant.is_passing()) {
      rig.attempt(variant, Phase::checking, [&] {
        std::optional<Failure> failure = check_launch_of(rig, variant);
        if (failure) {
          name_input(*failure, rig);
          advise_on_arguments(*failure, rig);
        }
        return failure;
      });
    }
  }
}

/// The outputs must still hold a right answer to the earlier inputs.
void flag_if_earlier_answer_passes(Rig& rig, std::span<ActiveVariant> variants) {
  const std::vector<Expected>& outputs = rig.reference().outputs();
  for (ActiveVariant& variant : variants) {
    const auto passes = [&](const Expected& expected) {
      return expected.part.spec().role == detail::Role::output && !expected.has_few_values() &&
             would_pass(rig.device(), expected, {variant.precision});
    };
    if (variant.is_passing() && !outputs.empty() && std::ranges::all_of(outputs, passes)) {
      variant.row->flags.push_back({FlagKind::weak_check,
                                    "the answer to other inputs passes too, so a cached result "
                                    "would not show; widen the inputs or tighten the tolerance"});
    }
  }
}

void fail_if_zeros_pass(Rig& rig, std::span<ActiveVariant> variants) {
  for (const Expected& expected : rig.reference().outputs()) {
    // Assay's own bound admits zeros only where an element has cancelled or is near underflow.
    const bool may_cancel = !expected.stated().has_tolerance && expected.has_few_values();
    if (expected.profile.largest() == 0 || may_cancel) {
      continue;
    }
    rig.device().forge(expected.part.in(expected.part.spec().data),
                       {.fault = Forgery::Fault::zeros});
    for (ActiveVariant& variant : variants) {
      if (variant.is_passing() && would_pass(rig.device(), expected, {variant.precision})) {
        variant.row->fail({Cause::vacuous_bound,
                           fmt::format("the tolerance exceeds the values of '{}' (at most {:.3g}), "
                                       "so all zeros would pass; tighten it",
                                       expected.part.name, expected.profile.largest())});
      }
    }
  }
}

void check_all_again(Rig& rig, std::span<ActiveVariant> variants, std::string_view occasion) {
  for (ActiveVariant& variant : variants) {
    if (variant.is_passing()) {
      rig.attempt(variant, Phase::checking, [&] {
        std::optional<Failure> failure = check_launch_of(rig, variant);
        if (failure) {
          blame_inconsistency(*failure, occasion);
        }
        return failure;
      });
    }
  }
}

}  // namespace

void check_once(Rig& rig, std::span<ActiveVariant> variants, const Draw& draw) {
  rig.pool_small_outputs(draw.seed);
  rig.load(draw);
  check_all(rig, variants);
  if (draw.set == InputSet::given) {
    fail_if_zeros_pass(rig, variants);
  }
}

void check_on_new_inputs(Rig& rig, std::span<ActiveVariant> variants, const Settings& settings) {
  if (rig.has_seeded_inputs() && std::ranges::any_of(variants, &ActiveVariant::is_passing)) {
    rig.load_and_keep(draw_of(InputSet::new_random, settings));
    if (variants.back().is_passing() && !rig.reference().uses(ReferenceKind::baseline)) {
      flag_if_earlier_answer_passes(rig, variants);
    }
    check_all(rig, variants);
  }
  fail_if_zeros_pass(rig, variants);
}

void check_repeatedly(Rig& rig, std::span<ActiveVariant> variants, const Settings& settings) {
  const Work work = rig.declaration().total_work();
  const double budget =
      rig.device().info().is_gpu() ? repeated_work_on_a_gpu : repeated_work_on_a_cpu;
  const double repeats =
      std::clamp(budget / (work.bytes + work.flops + work.items), least_repeats, most_repeats);
  Rotation rotation(rig, settings);
  for (int repeat = 0; repeat < static_cast<int>(repeats) &&
                       std::ranges::any_of(variants, &ActiveVariant::is_passing);
       ++repeat) {
    rotation.change_inputs();
    for (ActiveVariant& variant : variants) {
      if (!variant.is_passing()) {
        continue;
      }
      rig.attempt(variant, Phase::checking, [&] {
        rig.prepare(*variant.spec, rig.workspace());
        rig.launch(*variant.spec);
        rig.device().synchronize();
        std::optional<Failure> failure = rig.verify(variant, rig.workspace()).failure;
        if (failure) {
          blame_inconsistency(*failure, "a later launch");
        }
        return failure;
      });
    }
  }
}

void check_last(Rig& rig, std::span<ActiveVariant> variants, const Settings& settings) {
  if (!rig.has_seeded_inputs() || std::ranges::none_of(variants, &ActiveVariant::is_passing)) {
    return;
  }
  constexpr std::string_view occasion = "on fresh inputs at the end";
  const Draw last = draw_of(InputSet::last_random, settings);
  if (!rig.declaration().python()) {
    rig.load(last);
    check_all_again(rig, variants, occasion);
    return;
  }
  // Memory that a Python library recycles may hold the answer of another variant, or of the
  // reference. So each variant gets inputs of its own, and the reference then runs on others.
  Random seeds(~last.seed);
  for (ActiveVariant& variant : variants) {
    if (!variant.is_passing()) {
      continue;
    }
    rig.load_and_keep({last.set, seeds.bits()});
    if (rig.has_spare()) {
      rig.load_and_keep({last.set, seeds.bits()});
      rig.swap_with_spare();
    }
    check_all_again(rig, {&variant, 1}, occasion);
  }
}

}  // namespace assay
