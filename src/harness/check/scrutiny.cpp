#include "harness/check/scrutiny.hpp"

#include "base/error.hpp"
#include "harness/check/checks.hpp"
#include "harness/check/equivalents.hpp"
#include "harness/check/set_checks.hpp"
#include "harness/problem/shrinking.hpp"

#include <algorithm>
#include <array>

namespace assay {
namespace {

// A variant that goes wrong beyond the range may leave NaN in its scratch, so those sets come last.
constexpr std::array structured_sets{
    InputSet::uneven_rows, InputSet::uneven_columns, InputSet::uneven_blocks, InputSet::heavy_ends,
    InputSet::positive,    InputSet::negative,       InputSet::zero_rows,     InputSet::small,
    InputSet::tiny,        InputSet::special_values, InputSet::ties,          InputSet::large,
    InputSet::outliers,    InputSet::large_mean};

/// The sets cost about 30 references and 14 launches of each variant.
SizeLimit affordable_size(Rig& rig) {
  constexpr SizeLimit in_the_lane_model{1 << 14, 1 << 19};
  constexpr SizeLimit on_the_host{1 << 20, 1 << 26};
  constexpr SizeLimit on_a_gpu{1 << 23, 0x1p33};
  const DeviceInfo& device = rig.device().info();
  if (device.kind == DeviceKind::lanes) {
    return in_the_lane_model;
  }
  const auto needs_host = [&](const DeclaredBuffer& buffer) {
    const detail::ExpectationSpec& spec = buffer.spec.expectation;
    return (buffer.is_seeded() && buffer.is_supplied()) || spec.predicate || has_equivalents(spec);
  };
  const bool uses_host = !device.is_gpu() || rig.reference().uses(ReferenceKind::host) ||
                         std::ranges::any_of(rig.declaration().buffers(), needs_host);
  return uses_host ? on_the_host : on_a_gpu;
}

/// The same rows, with the variants of another declaration. Those that cannot run there are left
/// out.
std::vector<ActiveVariant> variants_in(const Declaration& declaration,
                                       std::span<const ActiveVariant> variants) {
  std::vector<ActiveVariant> there;
  for (const ActiveVariant& variant : variants) {
    const DeclaredVariant* const declared = declaration.find_variant(variant.spec->name);
    if (variant.is_passing() && declared != nullptr && declaration.can_run(*declared)) {
      there.push_back({variant.row, variant.row_index, &declared->spec, variant.precision,
                       variant.repeats_known_fault});
    }
  }
  return there;
}

std::vector<bool> needed_for(const Declaration& declaration,
                             std::span<const ActiveVariant> variants) {
  std::vector<Result> rows;
  for (const ActiveVariant& variant : variants) {
    rows.push_back({RowPlan{.variant = variant.spec->name}});
  }
  return needed_buffers(declaration, rows);
}

void check_unaligned(const Examination& examination, Declaration& declaration,
                     std::span<const ActiveVariant> variants) {
  Rig& own = examination.rig;
  const std::vector<ActiveVariant> there = variants_in(declaration, variants);
  std::optional<std::string> obstacle = obstacle_to(InputSet::unaligned, declaration);
  if (!obstacle && !own.has_room_for(1)) {
    obstacle = "the device has no room for a second set of buffers";
  }
  if (obstacle) {
    for (const ActiveVariant& variant : there) {
      variant.row->note_omitted(name_of(InputSet::unaligned), *obstacle);
    }
    return;
  }
  Rig rig(own.device(), declaration, needed_for(declaration, there), own.heartbeat(),
          Placement::unaligned);
  SetChecks(rig, there, examination.settings, examination.losses,
            &declaration != &own.declaration())
      .check(InputSet::unaligned);
}

void run_sets(const Examination& examination, Rig& rig, SetChecks& checks,
              std::span<const ActiveVariant> served) {
  checks.begin_self_test();
  checks.check(InputSet::integers);
  checks.check(InputSet::spikes);
  check_unaligned(examination, rig.declaration(), served);
  rig.workspace().bind();
  for (const InputSet set : structured_sets) {
    checks.check(set);
  }
  checks.end_self_test();
  for (const ActiveVariant& variant : served) {
    variant.row->check.value().structured_dims = rig.declaration().shape();
  }
}

/// Takes the variants that it has served out of `waiting`. Returns whether any went wrong.
bool run_sets_at(const Shape& shape, const Examination& examination,
                 std::vector<ActiveVariant>& waiting) {
  Rig& own = examination.rig;
  Declaration declaration(own.declaration().problem(), examination.bodies, shape,
                          own.device().info());
  std::vector<ActiveVariant> there = variants_in(declaration, waiting);
  std::vector<bool> needed = needed_for(declaration, there);
  if (there.empty() || footprint_of(declaration, needed).device_bytes >
                           static_cast<double>(own.device().free_bytes())) {
    return false;
  }
  Rig rig(own.device(), declaration, std::move(needed), own.heartbeat());
  SetChecks checks(rig, there, examination.settings, examination.losses, true);
  checks.keep_those_that_work_here();
  std::erase_if(there, [&](const ActiveVariant& variant) { return !checks.serves(*variant.row); });
  std::erase_if(waiting, [&](const ActiveVariant& variant) { return checks.serves(*variant.row); });
  if (!there.empty()) {
    run_sets(examination, rig, checks, there);
  }
  return checks.has_seen_faults();
}

/// A faulty variant may have written anywhere, so nothing that was loaded before it is trusted.
void reload(const Examination& examination) {
  examination.rig.drop_spare();
  examination.rig.workspace().repair();
  examination.rig.load(draw_of(InputSet::new_random, examination.settings));
}

}  // namespace

void check_plainly(const Examination& examination) {
  Rig& rig = examination.rig;
  if (rig.declaration().python()) {
    check_once(rig, examination.variants, draw_of(InputSet::given, examination.settings));
  }
  check_once(rig, examination.variants, draw_of(InputSet::random, examination.settings));
  check_on_new_inputs(rig, examination.variants, examination.settings);
  SetChecks checks(rig, variants_in(rig.declaration(), examination.variants), examination.settings,
                   examination.losses, false);
  checks.check(InputSet::integers);
  checks.check(InputSet::spikes);
}

void check_on_structured_sets(const Examination& examination) {
  Rig& rig = examination.rig;
  std::vector<ActiveVariant> waiting = variants_in(rig.declaration(), examination.variants);
  if (waiting.empty()) {
    return;
  }
  // Another shape would be compiled afresh, and torch.compile would then time a kernel for any
  // shape.
  const Shape shape = rig.declaration().python()
                          ? rig.declaration().shape()
                          : affordable_shape(rig.declaration(), examination.bodies,
                                             rig.device().info(), affordable_size(rig));
  bool has_seen_faults =
      shape != rig.declaration().shape() && run_sets_at(shape, examination, waiting);
  if (!waiting.empty()) {
    if (has_seen_faults || !is_ordinary(rig.draw().set)) {
      reload(examination);
    }
    SetChecks checks(rig, waiting, examination.settings, examination.losses, false);
    run_sets(examination, rig, checks, waiting);
    has_seen_faults = checks.has_seen_faults();
  }
  if (has_seen_faults && std::ranges::any_of(examination.variants, &ActiveVariant::is_passing)) {
    reload(examination);
  }
}

void check_on_named_set(const Examination& examination, InputSet set) {
  Rig& rig = examination.rig;
  if (set == InputSet::given && !rig.declaration().python()) {
    throw bad_input("only a problem in Python has given inputs; choose another --input-set");
  }
  const bool is_random = is_ordinary(set) && set != InputSet::unaligned;
  check_once(rig, examination.variants,
             draw_of(is_random ? set : InputSet::random, examination.settings));
  if (set == InputSet::unaligned) {
    check_unaligned(examination, rig.declaration(), examination.variants);
  } else if (!is_random) {
    SetChecks(rig, variants_in(rig.declaration(), examination.variants), examination.settings,
              examination.losses, false)
        .check(set);
  }
}

void compare_weaknesses(std::vector<Result>& rows) {
  for (Result& row : rows) {
    const auto baseline = std::ranges::find(rows, row.baseline, &Result::variant);
    if (!row.check || row.check->weak_sets.empty() || baseline == rows.end() || !baseline->check) {
      continue;
    }
    row.check->baseline_is_as_weak = std::ranges::all_of(row.check->weak_sets, [&](InputSet set) {
      return std::ranges::count(baseline->check.value().weak_sets, set) > 0;
    });
  }
}

}  // namespace assay
