// A Python reference is run in FP64, but its caller knows it in its own precision. Where the two
// disagree, as with TF32 or an epsilon that follows the type, the caller's meaning must count too.
#pragma once

#include "harness/check/rig.hpp"

namespace assay {

/// For the rig's loaded inputs. Null if there is no room for it, or if the reference fails.
std::unique_ptr<Reference> compute_reference_as(Rig& rig, ReferenceKind kind);

/// How far another run of the reference is from the loaded one.
struct Disagreement {
  bool is_within_bound = true;
  double error = 0;  ///< Relative L2, of the worst floating-point output.
};

/// The conditioning is measured if the standard allows for it and it could matter.
Disagreement compare_references(Rig& rig, const Reference& other, const Standard& standard);

/// Takes the failure away if the reference itself misses the bound on these inputs, and the outputs
/// in `workspace` agree with what it gives.
void excuse_if_like_own_precision(Rig& rig, Workspace& workspace, const Standard& standard,
                                  Judgement& judgement);

}  // namespace assay
