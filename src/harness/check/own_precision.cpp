#include "harness/check/own_precision.hpp"

#include "harness/check/conditioning.hpp"

#include <algorithm>
#include <cmath>

namespace assay {
namespace {

constexpr double rigs_for_a_second_reference = 1.5;

/// The type in which a reference holds elements of `type`.
ElementType wide_type_of(ElementType type) {
  return visit_wide_type(type, []<class Wide>(Wide) { return detail::element_type_of<Wide>; });
}

Disagreement disagreement_under(Rig& rig, const Reference& own, const Standard& standard) {
  Disagreement disagreement;
  for (std::size_t index = 0; index < own.outputs().size(); ++index) {
    const Expected& expected = rig.reference().outputs()[index];
    Tolerance tolerance = tolerance_for(expected, standard);
    tolerance.element.spots_poison = false;
    const Array values{own.outputs()[index].values.get(), wide_type_of(expected.part.type),
                       expected.size()};
    const Comparison comparison =
        rig.device().compare(values, expected.values.get(), tolerance.element);
    disagreement.is_within_bound &= tolerance.admits(comparison);
    const double squares = std::max(expected.profile.squares, DBL_MIN);
    if (is_floating(expected.part.type)) {
      disagreement.error =
          std::max(disagreement.error, std::sqrt(comparison.error_squares / squares));
    }
  }
  return disagreement;
}

bool overflows(const Reference& own, const Reference& wide) {
  for (std::size_t index = 0; index < own.outputs().size(); ++index) {
    if (own.outputs()[index].profile.not_finite > wide.outputs()[index].profile.not_finite) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::unique_ptr<Reference> compute_reference_as(Rig& rig, ReferenceKind kind) {
  if (!rig.has_room_for(rigs_for_a_second_reference)) {
    return nullptr;
  }
  // A copy, since a variant may have updated the rig's own buffers in place.
  Workspace inputs = rig.copy_workspace();
  auto own = std::make_unique<Reference>(rig.device(), rig.declaration(), kind);
  inputs.bind();
  try {
    rig.compute(*own, inputs);
  } catch (const std::exception&) {
    own.reset();
  }
  rig.workspace().bind();
  rig.device().synchronize();  // It throws if the device is broken.
  for (std::size_t index = 0; own && index < own->outputs().size(); ++index) {
    Expected& expected = own->outputs()[index];
    expected.usual_size = is_ordinary(rig.draw().set) ? expected.root_mean_square()
                                                      : rig.reference().outputs()[index].usual_size;
  }
  return own;
}

Disagreement compare_references(Rig& rig, const Reference& other, const Standard& standard) {
  const Disagreement plain = disagreement_under(rig, other, {standard.precision, standard.set});
  if (plain.is_within_bound || standard.allowance == Allowance::plain) {
    return plain;
  }
  measure_conditioning(rig, Allowance::conditioned);
  return disagreement_under(rig, other, {standard.precision, standard.set, Allowance::conditioned});
}

void excuse_if_like_own_precision(Rig& rig, Workspace& workspace, const Standard& standard,
                                  Judgement& judgement) {
  Reference* const own = rig.own_precision_reference();
  // Overflow beyond the usual range is worth its flag, even where the reference shares it.
  const bool may_excuse = own != nullptr &&
                          !(is_magnified(standard.set) && overflows(*own, rig.reference())) &&
                          !compare_references(rig, *own, standard).is_within_bound;
  workspace.bind();
  if (may_excuse && !judge(rig.device(), rig.declaration(), workspace, *own, standard).failure) {
    judgement.failure.reset();
    judgement.culprit = nullptr;
    judgement.error_bound = std::max(judgement.error_bound, judgement.error.value_or(0));
  }
}

}  // namespace assay
