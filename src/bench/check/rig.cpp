#include "bench/check/rig.hpp"

#include "base/error.hpp"
#include "lanes/fault.hpp"

namespace assay {
namespace {

Cause cause_of(lanes::FaultKind kind) {
  switch (kind) {
    case lanes::FaultKind::out_of_bounds: return Cause::out_of_bounds;
    case lanes::FaultKind::divergent_barrier: return Cause::divergent_barrier;
    case lanes::FaultKind::bad_mask: return Cause::bad_mask;
    case lanes::FaultKind::deadlock: return Cause::deadlock;
    default: return Cause::crash;
  }
}

}  // namespace

Rig::Rig(Device& device, Declaration& declaration, const std::vector<Result>& rows,
         Heartbeat& heartbeat)
    : device_(device),
      declaration_(declaration),
      heartbeat_(heartbeat),
      needed_(needed_buffers(declaration, rows)),
      workspace_(device, declaration, needed_),
      reference_(device, declaration) {
  workspace_.bind();
}

Workspace Rig::copy_workspace() {
  Workspace copy(device_, declaration_, needed_);
  copy.mirror(workspace_);
  return copy;
}

void Rig::load(const InputSet& set) {
  heartbeat_.beat(Phase::reference);
  pattern_ = set.pattern;
  ++generation_;
  workspace_.fill(set);
  reference_.compute([&] {
    const detail::VariantSpec& baseline = declaration_.primary_baseline()->spec;
    heartbeat_.beat(Phase::checking);  // It is a variant, so it gets a variant's time limit.
    prepare(baseline, workspace_);
    launch(baseline);
    device_.synchronize();
    finish(baseline);
    if (const auto damage = workspace_.inspect().damage) {
      throw std::runtime_error(fmt::format("the baseline {}", damage->message));
    }
  });
  heartbeat_.beat(Phase::setting_up);
}

void Rig::prepare(const detail::VariantSpec& variant, Workspace& workspace) {
  workspace.reset_outputs();
  run_untimed_work(variant);
  device_.synchronize();  // A variant on another stream must not overtake the poison.
}

void Rig::run_untimed_work(const detail::VariantSpec& variant) const {
  if (variant.prepare) {
    variant.prepare({.stream = device_.stream()});
  }
}

void Rig::launch(const detail::VariantSpec& variant) const {
  variant.launch({.stream = device_.stream()});
}

void Rig::finish(const detail::VariantSpec& variant) const {
  if (variant.finish) {
    variant.finish({.stream = device_.stream()});
    device_.synchronize();
  }
}

Judgement Rig::verify(Contender& contender, Workspace& workspace) {
  finish(*contender.spec);
  Inspection inspection = workspace.inspect();
  if (inspection.damage) {
    return {.failure = std::move(inspection.damage)};
  }
  const bool is_unchanged = inspection.output_digests == contender.passed_digests;
  if (is_unchanged && contender.passed_generation == generation_) {
    return {};
  }
  Judgement judgement = judge(device_, workspace, reference_, contender.spec->precision, pattern_);
  if (!judgement.failure) {
    contender.passed_digests = std::move(inspection.output_digests);
    contender.passed_generation = generation_;
  } else if (is_unchanged) {
    judgement.failure->cause = Cause::stale_result;
    judgement.failure->message.insert(
        0,
        "it gave its earlier answer after the inputs changed, so it caches a result or an input: ");
  }
  return judgement;
}

void Rig::attempt(Contender& contender, Phase phase,
                  const std::function<std::optional<Failure>()>& work) {
  heartbeat_.beat(phase, contender.row_index);
  std::optional<Failure> failure;
  try {
    failure = work();
  } catch (const TimerUnsuited& error) {
    contender.row->skip(
        fmt::format("it passed its check, but {}; choose another --timer", error.what()));
  } catch (const lanes::Fault& fault) {
    if (fault.kind() == lanes::FaultKind::refusal) {
      contender.row->skip(fault.what());
    } else {
      failure = {cause_of(fault.kind()), fault.what()};
    }
  } catch (const std::exception& error) {
    failure = {Cause::launch_error, fmt::format("the launch failed: {}", error.what())};
  }
  if (failure) {
    contender.row->fail(std::move(*failure));
  }
  if (!contender.is_in()) {
    device_.synchronize();
    workspace_.bind();
    workspace_.repair();
  }
  heartbeat_.beat(Phase::setting_up);
}

}  // namespace assay
