// Shuffles, ballots and votes. On AMD each spans a wave of 64 lanes unless it is given a width, so
// it joins two of the warps that the author kept apart.
#include "port/hazards/warps.hpp"
#include "port/syntax/flow.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

/// A width of warpSize is the default spelled out. Any other keeps its meaning on AMD.
bool has_fixed_shuffle_width(const Code& code, const Node& shuffle) {
  const Node& width = shuffle_width_of(shuffle);
  return width.is_written() && !code.depends_on(width, is_wave_size);
}

/// How sure it is that a call which spans the wave gives a wrong result.
Certainty certainty_of_merged_warps(const WarpStudy& warps, const Node& call) {
  if (warps.kernel.is_in_first_warp(call)) {
    return Certainty::harmless;
  }
  return warps.follows_wave() ? Certainty::possible : Certainty::likely;
}

/// Whether a shuffle's source lane may already count within the whole wave.
bool may_number_wave_lanes(const WarpStudy& warps, const Node& source_lane) {
  // `__ffs(__ballot(...)) - 1`.
  if (warps.code.depends_on(source_lane, warp_call_of)) {
    return true;
  }
  // `threadIdx.x + 1`, but not `threadIdx.x % 32 + 1`.
  const auto is_lane_of_32 = [&](const Node& node) { return warps.kernel.is_lane_of_32(node); };
  return warps.kernel.varies_by_thread(source_lane) &&
         !warps.code.depends_on(source_lane, is_lane_of_32);
}

/// `__shfl_sync(mask, x, 0)` gives the wave's lane 0 to both of its warps.
void judge_indexed_shuffle(const WarpStudy& warps, const Node& shuffle, Hazards& hazards) {
  if (has_fixed_shuffle_width(warps.code, shuffle)) {
    return;
  }
  Certainty certainty = certainty_of_merged_warps(warps, shuffle);
  if (may_number_wave_lanes(warps, shuffle_lane_of(shuffle))) {
    certainty = std::min(certainty, Certainty::possible);
  }
  warps.report(
      shuffle, HazardKind::shuffle_absolute_lane, certainty,
      "With the default width, the source lane counts from the start of the 64-lane wave, so "
      "lanes 32 to 63 read from the warp below theirs.",
      hazards);
}

/// Whether a use of a shuffle's result is behind a test such as `if (lane == 0)`.
bool is_used_by_some_lanes_only(const Kernel& kernel, const Node& use, const Node& shuffle) {
  return std::ranges::any_of(guards_of(use), [&](const Node* guard) {
    // A loop such as `for (i = lane; i < n; i += 32)` mentions the lane but admits every lane.
    if (guard->parent->kind == NodeKind::loop || !kernel.picks_lanes(*guard)) {
      return false;
    }
    // A guard that the shuffle is under too discards none of the shuffle's results.
    return &use == &shuffle || std::ranges::count(guards_of(shuffle), guard) == 0;
  });
}

bool is_stored_to_memory(const Code& code, const Node& value) {
  const Node& user = *value.parent;
  if (user.kind == NodeKind::assignment) {
    return &value == &user.right() && local_assigned_by(code, user) == nullptr;
  }
  return user.calls_name_starting("atomic");
}

/// Whether every lane's result can reach memory, with no test of the lane on the way.
bool is_stored_by_all_lanes(const WarpStudy& warps, const Node& shuffle) {
  bool is_stored = false;
  follow_result(warps.code, shuffle, [&](const Node& use) {
    if (is_used_by_some_lanes_only(warps.kernel, use, shuffle)) {
      return false;
    }
    if (is_stored_to_memory(warps.code, use)) {
      is_stored = true;
    }
    // A broadcast keeps one lane's value and discards the rest. It is judged on its own.
    const WarpCall* const next = warp_call_of(*use.parent);
    const bool is_broadcast = next != nullptr && next->operation == WarpOperation::shuffle;
    return !is_broadcast;
  });
  return is_stored;
}

/// In CUDA, `__shfl_down_sync(mask, x, 1)` leaves lane 31 its own value. On AMD that lane reads
/// lane 32. A reduction that uses only lane 0, or a scan under `if (lane >= d)`, never notices.
void judge_shifting_shuffle(const WarpStudy& warps, const Node& shuffle, Hazards& hazards) {
  if (has_fixed_shuffle_width(warps.code, shuffle)) {
    return;
  }
  const bool is_up = warp_call_of(shuffle)->operation == WarpOperation::shuffle_up;
  if (is_stored_by_all_lanes(warps, shuffle)) {
    const HazardKind kind =
        is_up ? HazardKind::shuffle_unguarded_scan : HazardKind::shuffle_crosses_warps;
    warps.report(
        shuffle, kind, certainty_of_merged_warps(warps, shuffle),
        "With the default width, lanes at the edge of a warp read from the neighbouring warp "
        "instead of keeping their own value, and nothing discards their results.",
        hazards);
  } else {
    const HazardKind kind =
        is_up ? HazardKind::shuffle_up_guarded : HazardKind::shuffle_down_leader_only;
    warps.report(
        shuffle, kind, Certainty::harmless,
        "Lanes at the edge of a warp read from the neighbouring warp, which matters only if "
        "their results are used.",
        hazards);
  }
}

/// Whether a node that a set of lanes goes into is still such a set. `__popc(set)` is a count.
bool preserves_lane_set(const Code& code, const Node& node) {
  const bool copies = node.kind == NodeKind::reference || node.kind == NodeKind::cast;
  const bool masks = node.name == "&" || node.name == "~";
  const bool is_returned_by_users_function = !code.functions_named(node.name).empty();
  return copies || masks || is_returned_by_users_function;
}

bool is_ballot_truncated(const Code& code, const Node& ballot) {
  bool is_truncated = false;
  follow_result(code, ballot, [&](const Node& use) {
    if (&use != &ballot && !preserves_lane_set(code, use)) {
      return false;
    }
    // One byte is a bool, which tests all 64 bits. Zero is a size that a template decides.
    if (use.converted_bytes >= 2 && use.converted_bytes < 8) {
      is_truncated = true;
    }
    return true;
  });
  return is_truncated;
}

/// `unsigned active = __ballot_sync(mask, x)` silently drops lanes 32 to 63.
void judge_ballot(const WarpStudy& warps, const Node& ballot, Hazards& hazards) {
  if (is_ballot_truncated(warps.code, ballot)) {
    const Certainty certainty =
        warps.kernel.is_in_first_warp(ballot) ? Certainty::harmless : Certainty::likely;
    warps.report(
        ballot, HazardKind::ballot_truncation, certainty,
        "The set of lanes has 64 bits and is kept in 32, so lanes 32 to 63 see the bits of the "
        "warp below theirs.",
        hazards);
    return;
  }
  // `__shfl_sync(__activemask(), ...)` passes just the mask that HIP wants.
  const bool is_mask_of_call = warp_call_of(*ballot.parent) != nullptr && ballot.position() == 0;
  if (!is_mask_of_call) {
    warps.report(ballot, HazardKind::warp_vote_merged, certainty_of_merged_warps(warps, ballot),
                 "The set holds the lanes of two warps, with those of the second from bit 32 on.",
                 hazards);
  }
}

/// `__any_sync(mask, x)` is true in one warp because of a lane in the other.
void judge_vote(const WarpStudy& warps, const Node& vote, Hazards& hazards) {
  Certainty certainty = certainty_of_merged_warps(warps, vote);
  // In `while (__any_sync(mask, has_work))`, a warp that has finished usually just idles longer.
  if (vote.parent->kind == NodeKind::loop) {
    certainty = std::min(certainty, Certainty::possible);
  }
  warps.report(vote, HazardKind::warp_vote_merged, certainty,
               fmt::format("{} covers the whole wave, so it merges two warps.", vote.name),
               hazards);
}

}  // namespace

void find_wave_wide_calls(const WarpStudy& warps, Hazards& hazards) {
  for (const Node* call : warps.kernel.find(warp_call_of)) {
    switch (warp_call_of(*call)->operation) {
      case WarpOperation::shuffle: judge_indexed_shuffle(warps, *call, hazards); break;
      case WarpOperation::shuffle_up:
      case WarpOperation::shuffle_down: judge_shifting_shuffle(warps, *call, hazards); break;
      case WarpOperation::ballot: judge_ballot(warps, *call, hazards); break;
      case WarpOperation::vote: judge_vote(warps, *call, hazards); break;
      // An XOR with less than 32 stays within its warp, and a wider barrier changes no value.
      case WarpOperation::shuffle_xor:
      case WarpOperation::barrier: break;
    }
  }
}

}  // namespace assay::port
