#include "harness/check/set_checks.hpp"

#include "base/collect.hpp"
#include "base/error.hpp"
#include "device/formats.hpp"
#include "harness/check/launch_check.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay {
namespace {

// From here on, one term of an FP32 sum is within a few dozen times the bound.
constexpr double long_sum_terms = 1 << 14;

// Partial sums of whole numbers stay exact in FP32 while totals are well below 2^24.
constexpr double max_exact_total = 1 << 21;

constexpr int max_back_offs = 2;

bool is_long_sum(const Expected& expected) {
  return is_floating(expected.part.type) && expected.terms >= long_sum_terms;
}

std::string_view flag_opening(Severity severity) {
  switch (severity) {
    case Severity::among_ties: return "it differs from the reference only among ties";
    case Severity::beyond_range: return "it is right only within the inputs' usual range";
    default: return "it loses accuracy on some inputs";
  }
}

std::string_view flag_advice(Severity severity, bool is_python) {
  if (is_python && severity == Severity::beyond_range) {
    return "If callers never pass such values, give their range with assay.bounded";
  }
  if (is_python) {
    return "If that does not matter to callers, name the set in leave_out";
  }
  switch (severity) {
    case Severity::among_ties:
      return "If any of the tied is right, say so with any_winner or expect_that";
    case Severity::beyond_range:
      return "If callers never pass such values, give their range with uniform or domain";
    default: return "If callers never pass such values, say so with leave_out";
  }
}

void flag_value_dependent(Result& row, const Failure& failure, Severity severity, bool is_python) {
  const InputSet set = failure.input.value().set;
  row.check.value().weak_sets.push_back(set);
  if (!row.has_flag(FlagKind::value_dependent)) {
    row.flags.push_back({FlagKind::value_dependent,
                         fmt::format("{}: {}. {}", flag_opening(severity), failure.message,
                                     flag_advice(severity, is_python)),
                         failure.input});
  }
}

}  // namespace

SetChecks::SetChecks(Rig& rig, std::vector<ActiveVariant> variants, const Settings& settings,
                     std::span<const Loss> losses, bool is_smaller)
    : rig_(rig),
      variants_(std::move(variants)),
      settings_(settings),
      losses_(losses),
      is_smaller_(is_smaller) {}

bool SetChecks::is_any_passing() const {
  return std::ranges::any_of(variants_, &ActiveVariant::is_passing);
}

bool SetChecks::serves(const Result& row) const {
  return std::ranges::count(variants_, &row, &ActiveVariant::row) > 0;
}

void SetChecks::enter_step(InputSet set) {
  rig_.heartbeat().step = 2 * static_cast<int>(set) + (is_smaller_ ? 1 : 0);
}

// Not a destructor's job: an exception that ends the worker's task must leave the step in view.
void SetChecks::leave_step() { rig_.heartbeat().step = Heartbeat::no_step; }

const Loss* SetChecks::loss_at(int row) const {
  const auto found = std::ranges::find_if(losses_, [&](const Loss& loss) {
    return loss.step == rig_.heartbeat().step && loss.row == row;
  });
  return found != losses_.end() ? &*found : nullptr;
}

std::optional<std::string> SetChecks::load_draw(const Draw& draw) {
  if (const Loss* const loss = loss_at(Heartbeat::no_row)) {
    has_reference_thrown_ = true;
    return "the reference " + loss->failure.message;
  }
  try {
    if (is_ordinary(draw.set)) {
      rig_.pool_small_outputs(draw.seed);
    }
    rig_.load(draw);
  } catch (const std::exception& error) {
    if (draw.folder) {  // The user's own files are at fault.
      throw;
    }
    rig_.device().synchronize();  // It throws if the device is broken.
    rig_.workspace().repair();
    has_reference_thrown_ = true;
    return fmt::format("the reference failed: {}", error.what());
  }
  return std::nullopt;
}

std::optional<std::string> SetChecks::find_undefined_output() const {
  const std::vector<Expected>& outputs = rig_.reference().outputs();
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    const Profile& profile = outputs[index].profile;
    const Format& format = format_of(outputs[index].part.type);
    const bool may_be_special = rig_.draw().set == InputSet::special_values;
    if (profile.not_finite > usually_not_finite_.at(index) && !may_be_special) {
      return "the reference is NaN or infinite there";
    }
    if (profile.lowest < format.lowest || profile.highest > format.highest) {
      return "the reference is too large for the output's type there";
    }
  }
  return std::nullopt;
}

/// Each is used only if the reference shows that its premise holds for this problem.
std::optional<std::string> SetChecks::load_for_long_sums(InputSet set) {
  const auto all_long_sums = [&](const auto& holds) {
    return std::ranges::all_of(rig_.reference().outputs(), [&](const Expected& expected) {
      return !is_long_sum(expected) || holds(expected.profile);
    });
  };
  Draw draw = draw_of(set, settings_);
  if (set == InputSet::spikes) {
    if (auto obstacle = load_draw({.set = set, .seed = draw.seed, .is_blank = true})) {
      return obstacle;
    }
    if (!all_long_sums(
            [](const Profile& sums) { return sums.not_finite == 0 && sums.largest() == 0; })) {
      return "the result is no plain sum";
    }
  }
  if (auto obstacle = load_draw(draw)) {
    return obstacle;
  }
  const auto is_exact = [](const Profile& sums) {
    return sums.not_whole == 0 && sums.largest() <= max_exact_total;
  };
  if (set == InputSet::integers && !all_long_sums(is_exact)) {
    return "the result is no plain sum";
  }
  return find_undefined_output();
}

std::optional<std::string> SetChecks::load(InputSet set) {
  if (is_for_long_sums(set)) {
    return load_for_long_sums(set);
  }
  if (is_magnified(set) && has_reference_thrown_) {
    return "the reference failed on milder inputs";
  }
  const DeclaredVariant* const baseline = rig_.declaration().primary_baseline();
  if (std::ranges::any_of(rig_.reference().outputs(), &Expected::is_rounded) &&
      !can_hold(baseline->bounded_precision, set)) {
    return "the baseline's precision cannot hold such values";
  }
  for (Draw draw = draw_of(set, settings_);;) {
    if (auto obstacle = load_draw(draw)) {
      return obstacle;
    }
    auto undefined = is_ordinary(set) ? std::nullopt : find_undefined_output();
    const bool can_back_off = is_magnified(set) && ++draw.back_offs <= max_back_offs &&
                              changes_inputs(draw, rig_.declaration());
    if (!undefined || !can_back_off) {
      return undefined;
    }
  }
}

void SetChecks::keep_those_that_work_here() {
  enter_step(InputSet::random);
  if (load_draw(draw_of(InputSet::random, settings_))) {
    variants_.clear();
  }
  const std::size_t count = variants_.size();
  std::erase_if(variants_, [&](ActiveVariant& variant) {
    // A row of its own, so that a refusal here does not skip the real one.
    Result scratch;
    scratch.status = Status::pass;
    ActiveVariant stand_in{&scratch, variant.row_index, variant.spec, variant.precision, true};
    return loss_at(variant.row_index) != nullptr || rig_.try_out(stand_in, Phase::checking, [&] {
      return check_launch_of(rig_, stand_in);
    }) || !stand_in.is_passing();
  });
  has_seen_faults_ |= variants_.size() < count;
  leave_step();
}

void SetChecks::begin_self_test() {
  self_test_.emplace(rig_, variants_);
  self_test_->study_loaded_set();
}

void SetChecks::end_self_test() {
  for (const ActiveVariant& variant : variants_) {
    if (variant.is_passing()) {
      self_test_.value().report_to(variant);
    }
  }
}

/// Within the inputs' range, lost accuracy and broken ties are still told from a wrong answer.
std::optional<Failure> SetChecks::launch_in_range(ActiveVariant& variant, Severity& severity) {
  std::optional<Failure> failure = check_launch_of(rig_, variant);
  if (!failure || failure->cause == Cause::out_of_bounds ||
      failure->cause == Cause::modified_input) {
    return failure;
  }
  if (is_structured(rig_.draw().set) && !rig_.judge_again(variant, Allowance::lenient).failure) {
    const Judgement again = rig_.judge_again(variant, Allowance::conditioned);
    // Equal zeros are ties, and so are values whose order a rounding would change.
    const bool is_tie = rig_.draw().set == InputSet::zero_rows ||
                        (again.culprit != nullptr && !is_floating(again.culprit->part.type));
    severity = is_tie ? Severity::among_ties : Severity::ill_conditioned;
  } else if (!check_launch_of(rig_, variant)) {
    blame_inconsistency(*failure, "one of two launches on the same inputs");
  }
  return failure;
}

void SetChecks::settle(ActiveVariant& variant, Failure failure, Severity severity) {
  has_seen_faults_ = true;
  name_input(failure, rig_);
  if (severity == Severity::wrong) {
    advise_on_arguments(failure, rig_);
    variant.row->fail(std::move(failure));
    if (is_structured(rig_.draw().set) || rig_.declaration().shape() != variant.row->dims) {
      variant.row->error.reset();  // It is of the inputs that passed.
    }
  } else {
    flag_value_dependent(*variant.row, failure, severity, rig_.declaration().python().has_value());
  }
}

void SetChecks::check_variant(ActiveVariant& variant, InputSet set) {
  Severity severity = severity_of(set, rig_.declaration());
  if (const Loss* const loss = loss_at(variant.row_index)) {
    variant.row->check.value().input_sets.emplace_back(name_of(set));
    settle(variant, loss->failure, severity);
    return;
  }
  const std::optional<Failure> failure = rig_.try_out(variant, Phase::checking, [&] {
    return severity == Severity::wrong ? launch_in_range(variant, severity)
                                       : check_launch_of(rig_, variant);
  });
  if (!failure) {
    return;
  }
  settle(variant, *failure, severity);
  // An index that was computed from such values may have strayed as far as the reference.
  if (is_magnified(set) && rig_.device().info().kind != DeviceKind::lanes) {
    rig_.load(Draw(rig_.draw()));
  }
}

void SetChecks::check(InputSet set) {
  std::vector<Expected>& outputs = rig_.reference().outputs();
  if (!is_any_passing() || (is_for_long_sums(set) && std::ranges::none_of(outputs, is_long_sum))) {
    return;
  }
  if (usually_not_finite_.empty()) {
    usually_not_finite_ = collect<std::uint64_t>(
        outputs, [](const Expected& expected) { return expected.profile.not_finite; });
  }
  enter_step(set);
  std::optional<std::string> obstacle = obstacle_to(set, rig_.declaration());
  if (!obstacle) {
    obstacle = load(set);
  }
  for (ActiveVariant& variant : variants_) {
    if (!variant.is_passing()) {
      continue;
    }
    if (obstacle) {
      variant.row->note_omitted(name_of(set), *obstacle);
    } else if (!can_hold(variant.precision, set)) {
      variant.row->note_omitted(name_of(set), "its precision cannot hold such values");
    } else {
      check_variant(variant, set);
    }
  }
  if (self_test_ && !obstacle && is_any_passing()) {
    self_test_->study_loaded_set();
  }
  leave_step();
}

}  // namespace assay
