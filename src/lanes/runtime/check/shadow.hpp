// Shadow memory: the latest accesses to each byte that kernels have touched.
#pragma once

#include "lanes/runtime/check/stamp.hpp"
#include "lanes/runtime/check/vector_clock.hpp"
#include "lanes/runtime/memory.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <map>
#include <thread>

namespace assay::lanes {

constexpr unsigned chunk_bits = 10;
constexpr std::size_t chunk_bytes = 1U << chunk_bits;

/// Bytes [begin, end) of a chunk.
struct Cells {
  unsigned begin;
  unsigned end;
};

/// The accesses of one class to a chunk. A granule is as wide as the narrowest of them so far, so
/// a copy of the whole chunk takes one stamp. It has room for two accesses that are not ordered.
class History {
 public:
  History() = default;
  History(const History&) = delete;
  History& operator=(const History&) = delete;
  ~History();

  /// Calls `visit` with the stamps of each granule and its first byte among the cells. A granule
  /// with no access gives one empty stamp.
  template <class Visit>
  void for_each(Cells cells, const Visit& visit) const {
    if (first_ == nullptr) {
      visit(Stamp{}, cells.begin);
      return;
    }
    for (unsigned byte = cells.begin; byte < cells.end; byte = (byte | granule_mask()) + 1) {
      visit(first_[byte >> shift_], byte);
      if (second_ != nullptr && second_[byte >> shift_].thread != 0) {
        visit(second_[byte >> shift_], byte);
      }
    }
  }

  [[nodiscard]] bool is_empty() const { return first_ == nullptr; }

  /// The first stamp of a byte's granule.
  [[nodiscard]] Stamp at(unsigned byte) const {
    return first_ != nullptr ? first_[byte >> shift_] : Stamp{};
  }

  /// The second, or an empty one.
  [[nodiscard]] Stamp second_at(unsigned byte) const {
    return second_ != nullptr ? second_[byte >> shift_] : Stamp{};
  }

  /// The stamp replaces one that `is_superseded`. Of three that are not ordered, the two that lie
  /// furthest apart in the grid stay: whatever later access follows both most likely follows the
  /// third.
  template <class Predicate>
  void add(Cells cells, const Stamp& stamp, const Predicate& is_superseded) {
    if (first_ == nullptr || ((cells.begin | cells.end) & granule_mask()) != 0) {
      refine(cells);
    }
    for (unsigned index = cells.begin >> shift_; index < cells.end >> shift_; ++index) {
      Stamp& first = first_[index];
      if (first.thread == 0 || is_superseded(first)) {
        first = stamp;
        continue;
      }
      if (second_ == nullptr) {
        second_ = allocate(shift_);
      }
      Stamp& second = second_[index];
      if (second.thread == 0 || distance(first, stamp) >= distance(first, second) ||
          is_superseded(second)) {
        second = stamp;
      }
    }
  }

  void erase(Cells cells);

 private:
  using Stamps = std::unique_ptr<Stamp[]>;

  /// The keys of one wave differ in their lowest bits, then those of one block.
  static unsigned distance(const Stamp& one, const Stamp& other) {
    return std::bit_width(one.thread ^ other.thread);
  }

  [[nodiscard]] unsigned granule_mask() const { return (1U << shift_) - 1; }
  [[nodiscard]] std::size_t bytes() const;
  [[gnu::noinline]] static Stamps allocate(unsigned shift);

  /// Makes the granules fine enough for the cells.
  [[gnu::noinline]] void refine(Cells cells);

  Stamps first_;
  Stamps second_;
  unsigned shift_ = chunk_bits;
};

/// What has been released through a flag, a counter or a lock, to the whole device.
struct Signal {
  Signal();
  Signal(const Signal&) = delete;
  Signal& operator=(const Signal&) = delete;
  ~Signal();

  VectorClock released;
  Serial latest_block = 0;
};

/// The bytes of a chunk that several blocks of one launch have read, and that nothing has written
/// meanwhile. A further read adds nothing, and so need not take the chunk's lock: a matrix that all
/// cores read would otherwise be passed from cache to cache at every access.
class CommonReads {
 public:
  [[nodiscard]] bool has(Serial launch, Cells cells) const {
    const std::uint64_t bits = bits_of(cells);
    return launch_.load(std::memory_order_acquire) == launch && bits != 0 &&
           (words_[cells.begin / 64].load(std::memory_order_relaxed) & bits) == bits;
  }

  // These need the lock.
  void add(Serial launch, Cells cells);
  void clear() { launch_.store(0, std::memory_order_relaxed); }

 private:
  /// Zero if the cells do not lie in one word.
  static std::uint64_t bits_of(Cells cells) {
    const unsigned count = cells.end - cells.begin;
    return cells.begin % 64 + count <= 64 ? ~std::uint64_t{0} >> (64 - count) << cells.begin % 64
                                          : 0;
  }

  std::atomic<Serial> launch_ = 0;
  std::array<std::atomic<std::uint64_t>, chunk_bytes / 64> words_{};
};

/// The shadow of chunk_bytes of memory. Blocks on several cores take turns at it.
struct Chunk {
  // Atomics and polls are kept apart, since they do not conflict with each other.
  History writes;
  History reads;
  History atomic_writes;
  History atomic_reads;
  std::map<std::uintptr_t, Signal> signals;  ///< By address.
  std::atomic<bool> is_locked = false;
  CommonReads common_reads;

  History& history_for(const Stamp& stamp) {
    if (stamp.manner.is_atomic || stamp.manner.is_poll) {
      return stamp.writes() ? atomic_writes : atomic_reads;
    }
    return stamp.writes() ? writes : reads;
  }

  /// Calls `visit` as History::for_each does, for the classes that `stamp` could race with.
  template <class Visit>
  void for_each_rival(Cells cells, const Stamp& stamp, const Visit& visit) const {
    writes.for_each(cells, visit);
    if (!atomic_writes.is_empty()) {
      atomic_writes.for_each(cells, visit);
    }
    if (stamp.writes() && !reads.is_empty()) {
      reads.for_each(cells, visit);
    }
    if (stamp.writes() && !atomic_reads.is_empty()) {
      atomic_reads.for_each(cells, visit);
    }
  }

  // Spinning would pass the chunk's cache lines to and fro at every access. While one core yields,
  // the other makes many.
  void lock() {
    while (is_locked.exchange(true, std::memory_order_acquire)) {
      std::this_thread::yield();
    }
  }
  void unlock() { is_locked.store(false, std::memory_order_release); }
};

/// Finds a chunk by address, as a page table would. Chunks are made when they are first touched.
class Shadow {
 public:
  /// Null if nothing there has been touched.
  [[nodiscard]] Chunk* find(std::uintptr_t address) const {
    const Zone* const zone = zone_at(address);
    const Leaf* const leaf = zone != nullptr ? zone->leaves[leaf_index(address)].load() : nullptr;
    return leaf != nullptr ? leaf->chunks[chunk_index(address)].load() : nullptr;
  }

  Chunk& chunk_at(std::uintptr_t address) {
    Chunk* const chunk = find(address);
    return chunk != nullptr ? *chunk : make_chunk(address);
  }

  /// Whether the address is in or beside memory from cudaMalloc, which starts out unwritten.
  [[nodiscard]] bool is_device_allocation(std::uintptr_t address) const {
    const Zone* const zone = zone_at(address);
    return zone != nullptr && zone->is_device_allocation.load(std::memory_order_relaxed);
  }

  void note_device_allocation(Span span);

  /// For memory that has been freed.
  void forget(Span span);

  /// Of chunks and their stamps.
  [[nodiscard]] std::size_t bytes() const {
    return std::atomic_ref(bytes_).load(std::memory_order_relaxed);
  }
  void count_bytes(std::ptrdiff_t change) {
    std::atomic_ref(bytes_).fetch_add(change, std::memory_order_relaxed);
  }

 private:
  static constexpr unsigned level_bits = 9;
  static constexpr std::size_t level_size = 1U << level_bits;
  static constexpr unsigned zone_bits = chunk_bits + 2 * level_bits;
  static constexpr std::size_t zone_count = std::size_t{1} << (48 - zone_bits);

  // An allocation's moats are so wide that nothing else lies in a zone that it reaches into.
  static_assert(std::size_t{1} << zone_bits <= moat_bytes);

  struct Leaf {
    std::array<std::atomic<Chunk*>, level_size> chunks{};
  };
  struct Zone {
    std::array<std::atomic<Leaf*>, level_size> leaves{};
    std::atomic<bool> is_device_allocation = false;
  };

  static std::size_t leaf_index(std::uintptr_t address) {
    return (address >> (chunk_bits + level_bits)) % level_size;
  }
  static std::size_t chunk_index(std::uintptr_t address) {
    return (address >> chunk_bits) % level_size;
  }
  [[nodiscard]] std::atomic_ref<Zone*> slot_of_zone(std::uintptr_t address) const {
    return std::atomic_ref(zones_[(address >> zone_bits) % zone_count]);
  }
  [[nodiscard]] Zone* zone_at(std::uintptr_t address) const { return slot_of_zone(address); }

  Zone& make_zone(std::uintptr_t address);
  [[gnu::noinline]] Chunk& make_chunk(std::uintptr_t address);

  // std::atomic has a constructor, so these are used through std::atomic_ref.
  mutable std::array<Zone*, zone_count> zones_;
  mutable std::size_t bytes_;
};

/// It has no constructor, so it is ready before any other static object and costs no page until
/// used.
inline Shadow shadow;

/// Calls `visit` with the address at which each chunk of the span begins, and the span's cells.
template <class Visit>
void for_each_piece(Span span, const Visit& visit) {
  for (std::uintptr_t base = span.begin & ~(chunk_bytes - 1); base < span.end;
       base += chunk_bytes) {
    visit(base, Cells{static_cast<unsigned>(std::max(base, span.begin) - base),
                      static_cast<unsigned>(std::min(chunk_bytes, span.end - base))});
  }
}

}  // namespace assay::lanes
