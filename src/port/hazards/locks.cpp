// Spin locks for which the lanes of one wave compete:
//   while (atomicCAS(lock, 0, 1) != 0) {}
// Since Volta, NVIDIA's lanes are scheduled independently, so the winner goes on and releases the
// lock. AMD's run in lockstep: the winner waits at the end of the loop for the rest, for ever.
#include "port/hazards/lanes.hpp"
#include "port/hazards/lock_turns.hpp"
#include "port/hazards/rules.hpp"

namespace assay::port {
namespace {

/// `atomicCAS(lock, 0, 1)` or `atomicExch(lock, 1)`.
bool tries_to_take_lock(const Code& code, const Node& node) {
  if (node.calls_name_starting("atomicCAS")) {
    // A lock-free update expects a value that it has read, which is no constant. A poll such as
    // `atomicCAS(flag, 1, 1)` stores what is already there. Neither takes a lock.
    const auto expected = code.constant_of(node.argument(1));
    const auto stored = code.constant_of(node.argument(2));
    return expected && expected != stored;
  }
  if (node.calls_name_starting("atomicExch")) {
    const auto stored = code.constant_of(node.argument(1));
    return stored && *stored != 0;
  }
  return false;
}

/// A loop whose only effect is its attempt on a lock. A loop with more effects may hold the
/// critical section and the release itself, and that form is safe in lockstep.
bool is_bare_spin_loop(const Code& code, const Node& node) {
  const auto is_attempt = [&](const Node& inner) { return tries_to_take_lock(code, inner); };
  const auto may_write_memory = [&](const Node& inner) {
    const bool calls_users_function = !code.callees_of(inner).empty();
    return is_indirect_store(inner) || inner.calls_name_starting("atomic") || calls_users_function;
  };
  return node.kind == NodeKind::loop && holds_any(node, is_attempt) &&
         find_all(node, may_write_memory).size() == 1;
}

/// `threadIdx.x == 0` or `!(threadIdx.x % warpSize)`. A test of `threadIdx.x % 32` does not count,
/// because two lanes of a wave pass it.
bool singles_out_one_lane(const Code& code, const Node& test) {
  const bool compares = test.name == "==" || test.name == "!=";
  const bool compares_with_constant = compares && code.constant_of(test.right());
  if (!compares_with_constant && !test.is_unary("!")) {
    return false;
  }
  const Node& tested = code.resolved(compares ? test.left() : test.operand());
  return is_index(tested, "threadIdx") || code.depends_on(tested, is_wave_size);
}

bool admits_one_lane_of_wave(const Code& code, const Node& guard) {
  const auto is_single_lane = [&](const Node& test) { return singles_out_one_lane(code, test); };
  const auto is_alternative = [](const Node& test) { return test.name == "||"; };
  return holds_any(guard, is_single_lane) && !holds_any(guard, is_alternative);
}

Hazard spin_lock_hazard(const Study& study, const Node& spin) {
  Hazard hazard{.place = spin.place,
                .kind = HazardKind::spin_lock,
                .certainty = Certainty::likely,
                .cause =
                    "Lanes of one wave spin on this lock. They do not advance apart, so the one "
                    "that holds it never releases it.",
                .repair = "Let the lanes of a wave take the lock one at a time.",
                .edits = edits_to_take_turns(study, spin)};
  if (hazard.edits.empty()) {
    hazard.repair =
        "Use atomics instead, or release the lock within the loop that "
        "takes it. No release was found in the same block.";
  }
  return hazard;
}

}  // namespace

void find_spin_locks(const Study& study, Hazards& hazards) {
  const Code& code = study.code;
  const auto spins = [&](const Node& node) { return is_bare_spin_loop(code, node); };
  const auto admits_one = [&](const Node& guard) { return admits_one_lane_of_wave(code, guard); };
  for (const Kernel& kernel : kernels_of(code)) {
    for (const Node* spin : kernel.find(spins)) {
      // Different waves do advance independently, so one lane of each may compete safely.
      if (!kernel.is_always_guarded(*spin, admits_one)) {
        hazards.push_back(spin_lock_hazard(study, *spin));
      }
    }
  }
}

}  // namespace assay::port
