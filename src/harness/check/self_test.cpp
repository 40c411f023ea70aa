#include "harness/check/self_test.hpp"

#include "base/text.hpp"
#include "device/formats.hpp"
#include "harness/check/conditioning.hpp"
#include "harness/check/predicates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace assay {
namespace {

// The error of a product whose two operands were rounded, as a part of the roundoff.
constexpr double typical_rounding = 0.6;

double lower_roundoff(Precision precision) {
  const auto lower = next_lower(precision);
  return lower ? roundoff_of(*lower, ElementType::f64) : 0;
}

/// An output that is smaller than the inputs has one element for each of their rows.
std::size_t planted_row_length(const Expected& expected, const Declaration& declaration) {
  const bool is_reduction =
      std::ranges::any_of(declaration.buffers(), [&](const DeclaredBuffer& buffer) {
        return buffer.is_read() && buffer.spec.size > expected.size();
      });
  return is_reduction && expected.part.spec().rank < 2
             ? 1
             : row_length_of(*expected.part.buffer, declaration);
}

bool has_only_predicates(Rig& rig) { return rig.reference().outputs().empty(); }

}  // namespace

SelfTest::SelfTest(Rig& rig, std::span<const ActiveVariant> variants) : rig_(rig) {
  std::set<Precision> precisions;
  for (const ActiveVariant& variant : variants) {
    precisions.insert(variant.precision);
  }
  const std::vector<Expected>& outputs = rig.reference().outputs();
  for (const Precision precision : precisions) {
    for (std::size_t output = 0; output < outputs.size(); ++output) {
      const ElementType type = outputs[output].part.type;
      for (const Fault fault : {Fault::zeros, Fault::neighbours_row, Fault::dropped_tail}) {
        plants_.push_back({precision, output, fault});
      }
      if (is_floating(type)) {
        plants_.push_back({precision, output, Fault::row_off});
      }
      // Arithmetic that is no coarser than the output itself does no harm.
      if (is_floating(type) && lower_roundoff(precision) > 2 * format_of(type).roundoff) {
        plants_.push_back({precision, output, Fault::lower_precision});
      }
    }
  }
}

Forgery SelfTest::forgery_of(const Plant& plant, const Reference* without_tails) const {
  const Expected& expected = rig_.reference().outputs()[plant.output];
  Forgery forgery{.expected = expected.values.get(),
                  .row_length = planted_row_length(expected, rig_.declaration())};
  switch (plant.fault) {
    case Fault::zeros: forgery.fault = Forgery::Fault::zeros; break;
    case Fault::neighbours_row: forgery.fault = Forgery::Fault::neighbours_row; break;
    case Fault::row_off: forgery.fault = Forgery::Fault::row_off; break;
    case Fault::dropped_tail:
      if (without_tails != nullptr) {
        forgery.expected = without_tails->outputs()[plant.output].values.get();
      }
      break;
    case Fault::lower_precision:
      forgery.fault = Forgery::Fault::coarse_rounding;
      forgery.coarse = {.rounding = typical_rounding * lower_roundoff(plant.precision),
                        .floor = expected.root_mean_square(),
                        .sensitivity = reinterpret_cast<const double*>(expected.sensitivity.get())};
      break;
  }
  return forgery;
}

void SelfTest::try_plant(Plant& plant, const Reference* without_tails) {
  Device& device = rig_.device();
  const Expected& expected = rig_.reference().outputs()[plant.output];
  const Array output = expected.part.in(expected.part.spec().data);
  const Standard standard{plant.precision, rig_.draw().set, Allowance::conditioned};
  Tolerance tolerance = tolerance_for(expected, standard);
  tolerance.element.nan_matches = true;
  const auto compare_forgery = [&](const Forgery& forgery) {
    device.forge(output, forgery);
    return device.compare(output, expected.values.get(), tolerance.element);
  };
  const Comparison faulty = compare_forgery(forgery_of(plant, without_tails));
  if (tolerance.admits(faulty)) {
    const Comparison sound = compare_forgery({.expected = expected.values.get()});
    plant.has_changed_output |= faulty.error_squares != sound.error_squares;
    return;
  }
  // These two faults reach every output, so one output is enough to show them.
  const bool is_shared =
      plant.fault == Fault::dropped_tail || plant.fault == Fault::lower_precision;
  for (Plant& other : plants_) {
    other.is_seen |= other.precision == plant.precision && other.fault == plant.fault &&
                     (is_shared || other.output == plant.output);
  }
}

void SelfTest::study_loaded_set() {
  if (has_only_predicates(rig_) && zeros_meet_predicates_) {
    for (const DeclaredBuffer& buffer : rig_.declaration().buffers()) {
      for (const Part& part : buffer.is_checked() ? buffer.parts() : std::vector<Part>()) {
        rig_.device().forge(part.in(buffer.spec.data), {.fault = Forgery::Fault::zeros});
      }
    }
    zeros_meet_predicates_ =
        !judge_by_predicates(rig_.device(), rig_.declaration(), rig_.workspace());
  }

  const InputSet set = rig_.draw().set;
  std::unique_ptr<Reference> without_tails;
  bool has_tried_tails = false;
  for (Plant& plant : plants_) {
    const Expected& expected = rig_.reference().outputs()[plant.output];
    // A plant that changed nothing on ordinary inputs, such as a missing neighbour, is no fault
    // here.
    if (plant.is_seen || !can_hold(plant.precision, set) ||
        (!is_ordinary(set) && !plant.has_changed_output)) {
      continue;
    }
    if (heeds_conditioning(expected, set)) {
      measure_conditioning(rig_, Allowance::conditioned);
    }
    if (plant.fault == Fault::dropped_tail && !std::exchange(has_tried_tails, true)) {
      without_tails = reference_without_tails(rig_);
    }
    try_plant(plant, without_tails.get());
  }
}

std::string SelfTest::text_of(const Plant& plant) const {
  const std::string& name = rig_.reference().outputs()[plant.output].part.name;
  switch (plant.fault) {
    case Fault::zeros: return fmt::format("all zeros in '{}'", name);
    case Fault::neighbours_row: return fmt::format("a neighbour's row in '{}'", name);
    case Fault::row_off: return fmt::format("one row of '{}' 5% off", name);
    case Fault::dropped_tail: return "a dropped tail of each row";
    case Fault::lower_precision: break;
  }
  return fmt::format("{} precision",
                     name_of(next_lower(plant.precision).value_or(plant.precision)));
}

void SelfTest::report_to(const ActiveVariant& variant) const {
  CheckSummary& summary = variant.row->check.value();
  summary.made.emplace_back("self-test");
  bool deserves_flag = has_only_predicates(rig_) && zeros_meet_predicates_;
  if (deserves_flag) {
    summary.would_pass.emplace_back("all zeros");
  }
  for (const Plant& plant : plants_) {
    if (plant.precision != variant.precision || plant.is_seen || !plant.has_changed_output) {
      continue;
    }
    if (const std::string text = text_of(plant);
        std::ranges::count(summary.would_pass, text) == 0) {
      summary.would_pass.push_back(text);
    }
    // One long sum may honestly err by as much as a lower precision, and no tolerance can help
    // that.
    const Expected& expected = rig_.reference().outputs()[plant.output];
    deserves_flag |= plant.fault != Fault::lower_precision || !expected.has_few_values() ||
                     expected.stated().has_tolerance;
  }
  if (deserves_flag && !variant.row->has_flag(FlagKind::weak_check)) {
    variant.row->flags.push_back(
        {FlagKind::weak_check, fmt::format("its check would also pass {}; tighten the tolerance or "
                                           "the terms, or let the inputs vary more",
                                           join(summary.would_pass, ", or "))});
  }
}

}  // namespace assay
