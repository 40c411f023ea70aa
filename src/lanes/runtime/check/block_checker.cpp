// Stamps a block's accesses. block_findings.cpp judges those that turn out to be suspect.
#include "lanes/runtime/check/block_checker.hpp"

#include "lanes/runtime/block.hpp"
#include "lanes/runtime/check/settings.hpp"

#include <cstring>

namespace assay::lanes {
namespace {

std::atomic<ThreadKey>& add_core(LaunchCheck& launch) {
  const std::scoped_lock lock(launch.mutex);
  return launch.storing.emplace_back(0);
}

/// An exchange whose result is dropped is a store.
bool reads_value(const Lane& lane, abi::Atomic atomic) {
  using enum abi::Atomic::Kind;
  return atomic.kind != store && (atomic.kind != exchange || !lane.drops_result());
}

/// A chunk that exists may still grow, so the limit is also looked at as each block starts.
Chunk& chunk_within_limit(std::uintptr_t address, SiteNumber site) {
  if (Chunk* const chunk = shadow.find(address)) {
    return *chunk;
  }
  enforce_check_limit(site);
  return shadow.chunk_at(address);
}

Cells cells_of(Span span) {
  const unsigned begin = span.begin % chunk_bytes;
  return {begin, static_cast<unsigned>(std::min(begin + span.bytes(), chunk_bytes))};
}

}  // namespace

BlockChecker::BlockChecker(LaunchCheck& launch, unsigned threads, unsigned wave_size,
                           bool is_in_lockstep)
    : launch_(launch),
      order_(launch.operation, launch.past, threads, wave_size),
      is_in_lockstep_(is_in_lockstep),
      storing_(add_core(launch)),
      notes_(threads) {}

void BlockChecker::start_block(std::uint64_t number) {
  order_.start_block(launch_.operation.first + number);
  block_start_ = order_.now();
  grid_barriers_ = 0;
  enforce_check_limit(launch_.operation.site);
}

Stamp BlockChecker::stamp_of(const Lane& lane, Access access, Manner manner) {
  SiteNumber number = launch_.operation.site;
  if (!lane.path.empty()) {
    const Frame& frame = lane.path.back();
    CachedSite& site = sites_[(frame.line + address_of(frame.file)) % sites_.size()];
    if (site.file != frame.file || site.line != frame.line) {
      site = {frame.file, frame.line, site_number_of(frame.file, frame.line)};
    }
    number = site.number;
  }
  if (holds_lock(lane.thread) && !manner.is_atomic) {
    const HeldLock& lock = notes_[lane.thread].lock;
    manner.lacks_block_fence = !lock.fence && lock.time >= order_.quiet_since(lane.thread);
    manner.lacks_device_fence = lock.fence != abi::Scope::device;
  }
  return {thread_key(order_.serial(), lane.thread), order_.now(), number, manner, access};
}

// Whatever races with such a read also races with the write, and is reported there. That way,
// threads that all write one value and read it back get only the warning.
bool BlockChecker::rereads_own_write(const Lane& lane, Span span) const {
  return std::ranges::any_of(notes_[lane.thread].recent_writes, [&](const TimedAddress& write) {
    return write.address == span.begin && write.bytes >= span.bytes() &&
           write.time >= order_.quiet_since(lane.thread);
  });
}

// After a flag or a barrier of the grid, the earlier readers may be ordered where this one is not.
bool BlockChecker::is_common_read(Span span) const {
  const Chunk* const chunk = shadow.find(span.begin);
  const auto begin = static_cast<unsigned>(span.begin % chunk_bytes);
  return chunk != nullptr && span.bytes() <= chunk_bytes && !order_.has_knowledge() &&
         chunk->common_reads.has(launch_.operation.first,
                                 {begin, begin + static_cast<unsigned>(span.bytes())});
}

// This runs at nearly every access of a kernel, and its calls would take longer than its work.
[[gnu::flatten]] void BlockChecker::check_plain(Lane& lane, Span span, Space space, Access access) {
  if (access == Access::write) {
    check(lane, span, space, stamp_of(lane, access, {}));
    ThreadNotes& notes = notes_[lane.thread];
    notes.recent_writes[notes.writes++ % notes.recent_writes.size()] = {
        span.begin, order_.now(), static_cast<std::uint32_t>(span.bytes())};
  } else if ((space == Space::shared || !is_common_read(span)) && !rereads_own_write(lane, span)) {
    check(lane, span, space, stamp_of(lane, access, {.is_guess = lane.precedes_swap()}));
  }
}

void BlockChecker::check_volatile(Lane& lane, Span span, Space space, Access access) {
  const bool reads = access == Access::read;
  settle(lane);
  const Manner manner{.is_volatile = true,
                      .is_poll = reads && lane.may_be_waiting(),
                      .is_guess = reads && lane.precedes_swap()};
  check(lane, span, space, stamp_of(lane, access, manner));
  if (manner.is_poll) {
    note_flag_read(lane, span);
  }
  if (reads) {
    // Another core may set the flag between this call and the load.
    notes_[lane.thread].unread_flag = span.begin;
    lane.is_unsettled = true;
    return;
  }
  Chunk& chunk = shadow.chunk_at(span.begin);
  const std::scoped_lock lock(chunk);
  order_.announce(lane.thread, span.begin, space == Space::global ? &chunk : nullptr, std::nullopt);
}

void BlockChecker::check_copy(Lane& lane, Span span, Space space, Access access, bool has_arrived) {
  Stamp stamp = stamp_of(lane, access, {});
  if (!has_arrived) {
    stamp.time = in_flight;
  }
  is_completing_copy_ = has_arrived;
  check(lane, span, space, stamp);
  is_completing_copy_ = false;
}

void BlockChecker::check(Lane& lane, Span span, Space space, const Stamp& stamp) {
  if (stamp.writes()) {
    if (lane.is_unsettled) {
      settle(lane);
    }
    order_.note_write(lane.thread);
    if (space == Space::global) {
      storing_.store(stamp.thread, std::memory_order_relaxed);
      lane.is_unsettled = true;
    }
  }
  for_each_piece(span, [&](std::uintptr_t base, Cells cells) {
    Chunk& chunk = chunk_within_limit(base, stamp.site);
    if (space == Space::shared) {
      examine(lane, {chunk, base, cells, space}, stamp);
    } else {
      const std::scoped_lock lock(chunk);
      examine(lane, {chunk, base, cells, space}, stamp);
    }
  });
}

void BlockChecker::examine(Lane& lane, const Piece& piece, const Stamp& stamp) {
  // Shared memory still has the stamps of the blocks that this core ran before.
  const auto is_absent = [&](const Stamp& other) {
    return piece.space == Space::shared ? other.serial() != order_.serial() : other.thread == 0;
  };
  const auto is_behind = [&](const Stamp& other) {
    return order_.precedes(other, lane.thread) ||
           (is_completing_copy_ && other.thread == stamp.thread);
  };
  bool may_be_unwritten = false;
  bool has_recent_rival = false;
  piece.chunk.for_each_rival(piece.cells, stamp, [&](const Stamp& other, unsigned byte) {
    has_recent_rival |= other.serial() >= launch_.past.all_before;
    if (is_absent(other)) {
      may_be_unwritten = true;
    } else if (!is_behind(other)) {
      consider(lane, other, stamp, {piece.base + byte, piece.base + piece.cells.end});
    } else if (other.manner.lacks_device_fence) {
      consider_other_order(lane, other, stamp, piece.base + byte);
    }
  });
  const bool is_unwritten = may_be_unwritten && !stamp.writes() && !stamp.manner.is_atomic &&
                            find_unwritten(lane, piece, stamp);
  piece.chunk.history_for(stamp).add(
      piece.cells, stamp, [&](const Stamp& other) { return is_absent(other) || is_behind(other); });
  if (stamp.writes()) {
    piece.chunk.common_reads.clear();
  } else if (piece.space == Space::global && !has_recent_rival && !is_unwritten) {
    note_if_common(piece);
  }
}

void BlockChecker::note_if_common(const Piece& piece) const {
  const Stamp first = piece.chunk.reads.at(piece.cells.begin);
  const Stamp second = piece.chunk.reads.second_at(piece.cells.begin);
  if (first.serial() != second.serial() && order_.is_of_this_launch(first) &&
      order_.is_of_this_launch(second) && !first.manner.is_guess && !second.manner.is_guess) {
    piece.chunk.common_reads.add(launch_.operation.first, piece.cells);
  }
}

Chunk& BlockChecker::begin_atomic(Lane& lane, Span span, Space space, abi::Atomic atomic) {
  settle(lane);
  const Stamp stamp = stamp_of(lane, Access::read, {.is_atomic = true});
  Chunk& chunk = chunk_within_limit(span.begin, stamp.site);
  chunk.lock();
  const Cells cells = cells_of(span);
  const auto has_written = [&](const History& history) {
    const Stamp write = history.at(cells.begin);
    return space == Space::shared ? write.serial() == order_.serial() : write.thread != 0;
  };
  if (reads_value(lane, atomic) && !has_written(chunk.writes) &&
      !has_written(chunk.atomic_writes)) {
    find_unwritten(lane, {chunk, span.begin - cells.begin, cells, space}, stamp);
  }
  return chunk;
}

void BlockChecker::end_atomic(Lane& lane, Span span, Space space, abi::Atomic atomic, Chunk& chunk,
                              AtomicEffect effect) {
  using enum abi::Atomic::Kind;
  const bool is_swap = atomic.kind == swap;
  const bool writes = is_swap ? effect.has_changed : atomic.kind != load;
  const bool observes = atomic.kind != store && !lane.drops_result();
  const bool is_block_scoped = atomic.scope == abi::Scope::block;
  Chunk* const device_signals = space == Space::global && !is_block_scoped ? &chunk : nullptr;

  const Manner manner{.is_atomic = true,
                      .is_block_scoped = is_block_scoped,
                      .is_poll = observes && lane.may_be_waiting(),
                      .is_swap = is_swap};
  if (observes) {
    order_.observe(lane.thread, span.begin, device_signals, is_swap && writes);
    note_flag_read(lane, span);
  }
  HeldLock& lock = notes_[lane.thread].lock;
  if (is_swap && writes && effect.was_zero) {
    lock = {span.begin, order_.now()};
  } else if (writes && lock.address == span.begin) {
    lock = {};
  }
  if (atomic.acquires) {
    acquire(lane, atomic.scope);
  }
  const Cells cells = cells_of(span);
  examine(lane, {chunk, span.begin - cells.begin, cells, space},
          stamp_of(lane, writes ? Access::write : Access::read, manner));
  if (writes) {
    order_.note_write(lane.thread);
    order_.announce(lane.thread, span.begin, device_signals,
                    atomic.releases ? std::optional(atomic.scope) : std::nullopt);
  }
  chunk.unlock();
}

void BlockChecker::note_flag_read(const Lane& lane, Span flag) {
  constexpr std::size_t most_flags = 256;
  std::vector<TimedAddress>& flags = notes_[lane.thread].flags_read;
  if (!flags.empty() && flags.back().time < block_start_) {
    flags.clear();
  } else if (!flags.empty() && flags.back().address == flag.begin) {
    flags.pop_back();
  } else if (flags.size() == most_flags) {
    // The first few stay, since a ticket is often taken early and reset last.
    flags.erase(flags.begin() + most_flags / 4, flags.end() - most_flags / 4);
  }
  flags.push_back({flag.begin, order_.now(), static_cast<std::uint32_t>(flag.bytes())});
  order_.tick();
}

void BlockChecker::settle(Lane& lane) {
  lane.is_unsettled = false;
  note_stored();
  ThreadNotes& notes = notes_[lane.thread];
  if (const std::uintptr_t flag = std::exchange(notes.unread_flag, 0); flag != 0) {
    Chunk& chunk = shadow.chunk_at(flag);
    const std::scoped_lock lock(chunk);
    order_.observe(lane.thread, flag, &chunk, false);
  }
  for (const auto& [conflict, address, old_value] : notes.overwrites) {
    const bool is_same = std::memcmp(pointer_to(address), old_value.data(), old_value.size()) == 0;
    report(lane, is_same ? FaultKind::same_value_writes : FaultKind::race, conflict, address);
  }
  notes.overwrites.clear();
}

bool BlockChecker::holds_lock(unsigned thread) const {
  return notes_[thread].lock.time >= block_start_;
}

void BlockChecker::acquire(const Lane& lane, abi::Scope scope) {
  std::optional<abi::Scope>& widest = notes_[lane.thread].lock.fence;
  widest = std::max(widest.value_or(scope), scope);
  order_.acquire(lane.thread, scope);
}

void BlockChecker::arrive_at_grid_barrier(const Lane& lane) {
  const VectorClock before = order_.arrive(lane.thread);
  const std::scoped_lock lock(launch_.mutex);
  launch_.grid_arrivals[grid_barriers_ % 2].join(before);
}

void BlockChecker::leave_grid_barrier(const Lane& lane) {
  const std::scoped_lock lock(launch_.mutex);
  order_.depart(lane.thread, launch_.grid_arrivals[grid_barriers_++ % 2]);
}

}  // namespace assay::lanes
