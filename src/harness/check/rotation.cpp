#include "harness/check/rotation.hpp"

namespace assay {
namespace {

constexpr double share_for_references = 0.1;

}  // namespace

Rotation::Rotation(Rig& rig, const Settings& settings)
    : rig_(rig), seeds_(draw_of(InputSet::last_random, settings).seed) {
  if (!is_ordinary(rig.draw().set)) {
    rig.load(fresh_draw());
  }
}

bool Rotation::change_inputs() {
  if (!rig_.has_seeded_inputs()) {
    return false;
  }
  const double seconds_with_one_more = reference_seconds_ + rig_.last_load_seconds();
  if (rig_.has_spare() && seconds_with_one_more > share_for_references * watch_.elapsed_seconds()) {
    rig_.swap_with_spare();
  } else {
    rig_.load_and_keep(fresh_draw());
    reference_seconds_ += rig_.last_load_seconds();
  }
  return true;
}

}  // namespace assay
