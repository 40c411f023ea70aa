#include "harness/check/rig.hpp"

#include "base/error.hpp"
#include "base/stopwatch.hpp"
#include "harness/check/conditioning.hpp"
#include "harness/check/forks.hpp"
#include "harness/check/own_precision.hpp"
#include "lanes/fault.hpp"

#include <cmath>

namespace assay {
namespace {

constexpr double max_pooled_terms = 1 << 24;

// Enough to know an answer from any of the checks again.
constexpr std::size_t remembered_answers = 32;

Cause cause_of(lanes::FaultKind kind) {
  switch (kind) {
    case lanes::FaultKind::out_of_bounds: return Cause::out_of_bounds;
    case lanes::FaultKind::divergent_barrier: return Cause::divergent_barrier;
    case lanes::FaultKind::bad_mask: return Cause::bad_mask;
    case lanes::FaultKind::deadlock: return Cause::deadlock;
    default: return Cause::crash;
  }
}

std::size_t draws_to_pool(const Expected& expected) {
  const detail::ExpectationSpec& stated = expected.stated();
  if (!is_floating(expected.part.type) || stated.scale > 0 || stated.has_tolerance ||
      !expected.has_few_values()) {
    return 0;
  }
  const auto affordable = static_cast<std::size_t>(max_pooled_terms / expected.terms);
  return std::clamp<std::size_t>(affordable, 2, Expected::enough_values) / expected.size() + 1;
}

void run_stage(const detail::Callback& stage, Device& device) {
  run_without_forks([&] { stage({.stream = device.stream()}); });
}

void skip_as_untimed(Result& row, const TimerUnsuited& error) {
  row.skip(fmt::format("it passed its check, but {}; choose another --timer", error.what()));
}

}  // namespace

Rig::Rig(Device& device, Declaration& declaration, std::vector<bool> needed, Heartbeat& heartbeat,
         Placement placement)
    : device_(device),
      declaration_(declaration),
      heartbeat_(heartbeat),
      needed_(std::move(needed)),
      workspace_(device, declaration, needed_, placement),
      loaded_{.reference = std::make_unique<Reference>(device, declaration)},
      pooled_sizes_(reference().outputs().size()),
      usual_sizes_(pooled_sizes_) {
  workspace_.bind();
}

bool Rig::has_seeded_inputs() const {
  return std::ranges::any_of(declaration_.buffers(), &DeclaredBuffer::is_seeded);
}

bool Rig::has_room_for(double rigs) const {
  const Footprint footprint = footprint_of(declaration_, needed_);
  return rigs * footprint.device_bytes + footprint.reference_bytes <=
         static_cast<double>(device_.free_bytes());
}

Workspace Rig::copy_workspace() {
  Workspace copy(device_, declaration_, needed_);
  copy.mirror(workspace_);
  return copy;
}

void Rig::pool_small_outputs(std::uint64_t seed) {
  std::size_t draws = 0;
  for (const Expected& expected : reference().outputs()) {
    draws = std::max(draws, draws_to_pool(expected));
  }
  Random seeds(~seed);
  for (std::size_t draw = 0; draw < draws && has_seeded_inputs(); ++draw) {
    load({InputSet::random, seeds.bits()});
    for (std::size_t index = 0; index < pooled_sizes_.size(); ++index) {
      const double share =
          reference().outputs()[index].root_mean_square() / std::sqrt(static_cast<double>(draws));
      pooled_sizes_[index] = std::hypot(pooled_sizes_[index], share);
    }
  }
}

void Rig::load(const Draw& draw) {
  const Stopwatch watch;
  heartbeat_.beat(Phase::reference);
  loaded_.draw = draw;
  loaded_.number = ++loads_;
  loaded_.passes.clear();
  loaded_.own_precision.reset();
  workspace_.fill(draw);
  compute(reference(), workspace_);
  for (std::size_t index = 0; index < usual_sizes_.size(); ++index) {
    Expected& expected = reference().outputs()[index];
    if (is_ordinary(draw.set)) {
      usual_sizes_[index] = std::max(expected.root_mean_square(), pooled_sizes_[index]);
    }
    expected.usual_size = usual_sizes_[index];
  }
  heartbeat_.beat(Phase::setting_up);
  last_load_seconds_ = watch.elapsed_seconds();
}

void Rig::load_and_keep(const Draw& draw) {
  // The spare must leave room for a smaller rig, or for measuring the conditioning.
  if (!has_spare() && has_room_for(3)) {
    spare_.reference = std::make_unique<Reference>(device_, declaration_);
  }
  if (has_spare()) {
    loaded_.own_precision.reset();
    std::swap(loaded_, spare_);
  }
  load(draw);
}

void Rig::swap_with_spare() {
  loaded_.own_precision.reset();
  std::swap(loaded_, spare_);
  heartbeat_.beat(Phase::reference);
  workspace_.fill(loaded_.draw);
  heartbeat_.beat(Phase::setting_up);
}

void Rig::compute(Reference& reference, Workspace& workspace) {
  const Phase phase = heartbeat_.phase;
  const int row = heartbeat_.row;
  heartbeat_.beat(Phase::reference);
  reference.compute(workspace, [&] {
    const VariantCode& baseline = declaration_.primary_baseline()->spec;
    heartbeat_.beat(Phase::checking);  // It is a variant, so it gets a variant's time limit.
    prepare(baseline, workspace);
    launch(baseline);
    device_.synchronize();
    finish(baseline);
    if (const auto damage = workspace.inspect().damage) {
      throw std::runtime_error(fmt::format("the baseline {}", damage->message));
    }
  });
  heartbeat_.beat(phase, row);
}

Reference* Rig::own_precision_reference() {
  if (!loaded_.own_precision) {
    loaded_.own_precision = compute_reference_as(*this, ReferenceKind::own_precision);
  }
  return loaded_.own_precision->get();
}

void Rig::give_up_fp64() {
  for (DeclaredBuffer& buffer : declaration_.buffers()) {
    if (buffer.reference) {
      buffer.reference = ReferenceKind::own_precision;
    }
  }
  spare_ = {};
  loaded_ = {};
  loaded_.reference = std::make_unique<Reference>(device_, declaration_);
}

void Rig::compile(const VariantCode& variant, Workspace& workspace) {
  const Phase phase = heartbeat_.phase;
  heartbeat_.beat(Phase::compiling, heartbeat_.row);
  workspace.reset_outputs(false);
  const Stopwatch watch;
  variant.python.value().compile();
  device_.synchronize();
  compile_ns_[&variant] = watch.elapsed_ns();
  workspace.reset_outputs(false);
  variant.python.value().call_fenced();
  heartbeat_.beat(phase, heartbeat_.row);
}

std::optional<double> Rig::compile_ns(const VariantCode& variant) const {
  const auto found = compile_ns_.find(&variant);
  return found != compile_ns_.end() ? std::optional(found->second) : std::nullopt;
}

void Rig::prepare(const VariantCode& variant, Workspace& workspace) {
  if (variant.python && !compile_ns_.contains(&variant)) {
    compile(variant, workspace);
  }
  workspace.reset_outputs(++resets_[&variant] % 2 != 0);
  run_untimed_work(variant);
  if (variant.python) {
    variant.python->stage();
  }
  device_.synchronize();  // A variant on another stream must not overtake the poison.
}

void Rig::run_untimed_work(const VariantCode& variant) const {
  if (variant.prepare) {
    run_stage(variant.prepare, device_);
  }
}

double Rig::launch(const VariantCode& variant) const {
  if (!declaration_.python()) {  // On the CPU, reading the clock would count in the time.
    run_stage(variant.launch, device_);
    return 0;
  }
  const Stopwatch watch;
  run_stage(variant.launch, device_);
  const double host_ns = watch.elapsed_ns();
  if (variant.python) {
    variant.python->wait();
  }
  return host_ns;
}

void Rig::finish(const VariantCode& variant) const {
  if (variant.python) {
    variant.python->collect();
  }
  if (variant.finish) {
    run_stage(variant.finish, device_);
    device_.synchronize();
  }
}

Judgement Rig::judge_in(Workspace& workspace, const Standard& standard,
                        std::optional<std::uint64_t> unwritten) {
  Judgement judgement = judge_by_reference(workspace, standard, unwritten);
  if (judgement.failure && reference().uses(ReferenceKind::fp64)) {
    excuse_if_like_own_precision(*this, workspace, standard, judgement);
  }
  return judgement;
}

/// The conditioning costs several references, so it is measured only for an output that needs it.
Judgement Rig::judge_by_reference(Workspace& workspace, const Standard& standard,
                                  std::optional<std::uint64_t> unwritten) {
  Judgement judgement = judge(device_, declaration_, workspace, reference(),
                              {standard.precision, standard.set}, unwritten);
  if (!judgement.may_be_rounding) {
    return judgement;
  }
  const std::vector<std::uint64_t> digests = workspace.inspect().output_digests;
  measure_conditioning(*this, standard.allowance);
  workspace.bind();
  // A baseline that keeps its first pointers has just overwritten the outputs with its own.
  if (workspace.inspect().output_digests != digests) {
    return judgement;
  }
  return judge(device_, declaration_, workspace, reference(), standard, unwritten);
}

Judgement Rig::judge_again(const ActiveVariant& variant, Allowance allowance,
                           std::optional<std::uint64_t> unwritten) {
  return judge_in(workspace_, {variant.precision, draw().set, allowance}, unwritten);
}

Judgement Rig::judge_unless_known(Workspace& workspace, Precision precision,
                                  const std::vector<std::uint64_t>& digests) {
  std::deque<Pass>& passes = loaded_.passes;
  for (const Pass& pass : passes) {
    if (pass.precision == precision && pass.digests == digests) {
      return pass.judgement;
    }
  }
  Judgement judgement = judge_in(workspace, {precision, draw().set, Allowance::conditioned}, {});
  if (!judgement.failure) {
    passes.push_front({precision, digests, judgement});
    passes.resize(std::min(passes.size(), remembered_answers));
  }
  return judgement;
}

Judgement Rig::verify(ActiveVariant& variant, Workspace& workspace) {
  finish(*variant.spec);
  Inspection inspection = workspace.inspect();
  if (inspection.damage) {
    return {.failure = std::move(inspection.damage)};
  }
  auto& passed = variant.passed_digests;
  Judgement judgement = judge_unless_known(workspace, variant.precision, inspection.output_digests);
  const auto is_this_answer = [&](const auto& entry) {
    return entry.second == inspection.output_digests;
  };
  if (!judgement.failure) {
    passed[loaded_.number] = std::move(inspection.output_digests);
    if (passed.size() > remembered_answers) {
      passed.erase(passed.begin());
    }
  } else if (!is_structured(draw().set) && std::ranges::any_of(passed, is_this_answer)) {
    // On a structured set, a constant answer such as all zeros may recur honestly.
    judgement.failure->cause = Cause::stale_result;
    judgement.failure->message.insert(
        0,
        "it gave its earlier answer after the inputs changed, so it caches a result or an input: ");
  }
  return judgement;
}

/// If the outputs are right and nothing else wrote them, it is the tracer that is at fault.
std::optional<Failure> Rig::blame_idle_launch(ActiveVariant& variant, const NoWorkSeen& error) {
  const bool has_untimed_work = variant.spec->prepare || variant.spec->finish;
  try {
    if (!has_untimed_work && !verify(variant, workspace_).failure) {
      skip_as_untimed(*variant.row, error);
      return std::nullopt;
    }
  } catch (const VariantFailure& found) {
    return found.failure();
  }
  return Failure{Cause::no_work, fmt::format("one of its launches did nothing: {}", error.what())};
}

std::optional<Failure> Rig::try_out(ActiveVariant& variant, Phase phase, const Attempt& work) {
  heartbeat_.beat(phase, variant.row_index);
  std::optional<Failure> failure;
  try {
    failure = work();
  } catch (const VariantFailure& error) {
    failure = error.failure();
  } catch (const NoWorkSeen& error) {
    failure = blame_idle_launch(variant, error);
  } catch (const TimerUnsuited& error) {
    skip_as_untimed(*variant.row, error);
  } catch (const lanes::Fault& fault) {
    if (fault.kind() == lanes::FaultKind::refusal) {
      variant.row->skip(fault.what());
    } else {
      failure = {cause_of(fault.kind()), fault.what()};
    }
  } catch (const std::exception& error) {
    failure = {Cause::launch_error, fmt::format("the launch failed: {}", error.what())};
  }
  if (failure || !variant.is_passing()) {
    device_.synchronize();
    workspace_.bind();
    workspace_.repair();
  }
  heartbeat_.beat(Phase::setting_up);
  return failure;
}

void Rig::attempt(ActiveVariant& variant, Phase phase, const Attempt& work) {
  if (auto failure = try_out(variant, phase, work)) {
    variant.row->fail(std::move(*failure));
  }
}

}  // namespace assay
