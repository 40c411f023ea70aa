// BlockChecker's slow paths: what an unordered pair of accesses or an unwritten read amounts to.
#include "lanes/runtime/block.hpp"
#include "lanes/runtime/check/block_checker.hpp"
#include "lanes/runtime/check/findings.hpp"
#include "lanes/runtime/check/settings.hpp"
#include "lanes/runtime/check/unwritten.hpp"

namespace assay::lanes {
namespace {

MemoryPlace describe_byte(const Lane& lane, std::uintptr_t address) {
  SharedMemory& shared = lane.block.shared();
  return shared.is_near(address) ? shared.describe_byte(address) : describe_global(address);
}

std::uint64_t pair_key(FaultKind kind, SiteNumber one, SiteNumber other) {
  return std::uint64_t{static_cast<std::uint8_t>(kind)} << 32U | std::uint64_t{one} << 16U | other;
}

}  // namespace

bool BlockChecker::find_unwritten(const Lane& lane, const Piece& piece, const Stamp& stamp) {
  const bool is_shared = piece.space == Space::shared;
  if (!check_settings().finds_unwritten_reads ||
      !(is_shared || shadow.is_device_allocation(piece.base))) {
    return false;
  }
  const std::optional<Serial> own_block = is_shared ? std::optional(order_.serial()) : std::nullopt;
  const std::optional<std::uintptr_t> address =
      fill_unwritten(piece.chunk, piece.base, piece.cells, fill_at(stamp.site), own_block);
  if (address && is_new(FaultKind::possible_uninitialised_read, stamp.site, stamp.site)) {
    note_unwritten_read(stamp, describe_byte(lane, *address), is_shared);
  }
  return address.has_value();
}

Conflict BlockChecker::conflict_of(const Stamp& earlier, const Stamp& later) const {
  using enum Conflict::Distance;
  const unsigned thread = later.thread_number();
  Conflict conflict{.earlier = earlier,
                    .later = later,
                    .distance = order_.is_of_this_launch(earlier) ? grid : streams,
                    .is_in_lockstep = is_in_lockstep_,
                    .is_seen = order_.is_seen(earlier, thread),
                    .is_flagged = order_.is_flagged(earlier, thread)};
  if (earlier.serial() == later.serial()) {
    conflict.distance = order_.are_in_one_wave(thread, earlier) ? wave : block;
  }
  return conflict;
}

// A write to a flag follows its thread's fence, so no signal covers it. But whoever has read the
// flag comes after the writes that it saw, as the last block does when it resets the counter.
bool BlockChecker::was_read_as_flag(const Stamp& write, std::uintptr_t address,
                                    unsigned thread) const {
  const bool is_of_this_block = write.serial() == order_.serial();
  for (unsigned step = 0; step < notes_.size(); ++step) {
    const unsigned reader = (thread + step) % notes_.size();
    for (const TimedAddress& read : notes_[reader].flags_read) {
      const bool covers_write = address - read.address < read.bytes && read.time >= block_start_ &&
                                (!is_of_this_block || write.time <= read.time);
      if (covers_write &&
          order_.precedes({thread_key(order_.serial(), reader), read.time}, thread)) {
        return true;
      }
    }
  }
  return false;
}

void BlockChecker::consider(Lane& lane, const Stamp& earlier, const Stamp& later, Span place) {
  const bool are_both_atomic = earlier.manner.is_atomic && later.manner.is_atomic;
  if (are_both_atomic && !earlier.manner.is_block_scoped && !later.manner.is_block_scoped) {
    return;  // The commonest case by far.
  }
  const Conflict conflict = conflict_of(earlier, later);
  const std::optional<FaultKind> kind = classify(conflict);
  const bool needs_values = kind == FaultKind::same_value_writes;
  if (!kind || is_reported(needs_values ? FaultKind::race : *kind, earlier.site, later.site)) {
    return;
  }
  if (earlier.writes() && earlier.manner.is_strong() && !are_both_atomic &&
      was_read_as_flag(earlier, place.begin, lane.thread)) {
    return;
  }
  if (!needs_values) {
    report(lane, *kind, conflict, place.begin);
    return;
  }
  if (conflict.distance == Conflict::Distance::wave && has_wave_read(place.begin, lane.thread)) {
    report(lane, FaultKind::race, conflict, place.begin);
    return;
  }
  wait_for_store(earlier);
  notes_[lane.thread].overwrites.push_back(
      {conflict, place.begin, {static_cast<const char*>(pointer_to(place.begin)), place.bytes()}});
  lane.is_unsettled = true;
}

// Lanes in step that all do `x += 1` write one value too, but they lose updates.
bool BlockChecker::has_wave_read(std::uintptr_t address, unsigned thread) const {
  const History& reads = shadow.find(address)->reads;
  const unsigned byte = address % chunk_bytes;
  return std::ranges::any_of(
      std::array{reads.at(byte), reads.second_at(byte)}, [&](const Stamp& read) {
        return order_.are_in_one_wave(thread, read) && read.time >= order_.quiet_since(thread);
      });
}

// Two threads may take a lock in either order. The first to take it here had nothing to acquire, so
// its missing fence would show only in the other order.
void BlockChecker::consider_other_order(Lane& lane, const Stamp& earlier, const Stamp& later,
                                        std::uintptr_t address) {
  if (earlier.thread == later.thread || !holds_lock(lane.thread) ||
      !order_.is_of_this_launch(earlier) || order_.precedes_in_block(earlier, lane.thread)) {
    return;
  }
  const Conflict conflict = conflict_of(earlier, later);
  const bool lacks_fence =
      conflict.distance == Conflict::Distance::grid || earlier.manner.lacks_block_fence;
  if (lacks_fence && conflict.is_seen && !conflict.is_flagged && classify(conflict)) {
    report(lane, FaultKind::race, conflict, address);
  }
}

// A write is stamped just before it is made, so one by another core may not have landed yet.
void BlockChecker::wait_for_store(const Stamp& write) {
  if (write.serial() == order_.serial() || !order_.is_of_this_launch(write)) {
    return;
  }
  const auto is_storing = [&] {
    const std::scoped_lock lock(launch_.mutex);
    return std::ranges::any_of(launch_.storing,
                               [&](const auto& thread) { return thread == write.thread; });
  };
  while (is_storing()) {
    std::this_thread::yield();
  }
}

bool BlockChecker::is_reported(FaultKind kind, SiteNumber one, SiteNumber other) const {
  return reported_.contains(pair_key(kind, one, other));
}

bool BlockChecker::is_new(FaultKind kind, SiteNumber one, SiteNumber other) {
  return reported_.insert(pair_key(kind, one, other)).second && is_first_finding(kind, one, other);
}

void BlockChecker::report(const Lane& lane, FaultKind kind, const Conflict& conflict,
                          std::uintptr_t address) {
  if (is_new(kind, conflict.earlier.site, conflict.later.site)) {
    note_finding({kind, actor_of(conflict.later), actor_of(conflict.earlier),
                  describe_byte(lane, address), advice_for(kind, conflict)});
  }
}

}  // namespace assay::lanes
