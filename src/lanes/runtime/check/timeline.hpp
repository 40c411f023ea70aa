// The order that streams, events and the host's waits put launches and copies in. The model does
// each at once, so this order is all that says which of them could overlap on a GPU.
#pragma once

#include "lanes/runtime/check/stamp.hpp"
#include "lanes/runtime/check/vector_clock.hpp"

#include <assay/lanes/model/abi.hpp>

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>

namespace assay::lanes {

/// A launch, a copy, or a library's call.
struct Operation {
  std::string name;
  SiteNumber site = 0;
  std::optional<abi::Extent> grid;  ///< A launch's.
  abi::Extent block{};
  bool copies_to_host = false;

  // The timeline sets these.
  std::uint64_t stream = 0;
  Serial first = 0;
  Serial end = 0;
};

/// A queue of operations. In its clock, each stream's time is the end of its last operation that
/// the next one here would follow.
struct Stream {
  enum class Kind : std::uint8_t { legacy, blocking, non_blocking };

  explicit Stream(Kind its_kind);

  Kind kind;
  std::uint64_t number;
  VectorClock clock;
};

/// What has surely ended before an operation starts, or before the host's next access.
struct Past {
  Serial all_before = 0;  ///< It saves looking up the operation, for most accesses.
  VectorClock streams;

  [[nodiscard]] bool holds(Serial serial) const {
    return serial < all_before || holds_by_stream(serial);
  }

 private:
  [[nodiscard, gnu::noinline]] bool holds_by_stream(Serial serial) const;
};

class Timeline {
 public:
  /// Gives the operation its serial numbers, and puts it last in the stream.
  Past enqueue(Stream& stream, Operation& operation);

  /// What an event that is recorded in the stream now stands for.
  VectorClock mark(Stream& stream);
  void make_wait(Stream& stream, const VectorClock& mark);

  void wait_on_host(const VectorClock& mark);
  void wait_for_device();

  /// Whether there is an operation that the host has not waited for.
  [[nodiscard]] static bool is_busy() { return has_work.load(std::memory_order_relaxed); }
  [[nodiscard]] Past past_of_host() const;

  /// Nothing once the host has waited for the whole device: all that follows is ordered after it.
  [[nodiscard]] std::optional<Operation> operation_of(Serial serial) const;
  [[nodiscard]] bool is_within(Serial serial, const VectorClock& streams) const;

  Stream legacy_stream{Stream::Kind::legacy};

 private:
  void catch_up(Stream& stream);
  void publish(const Stream& stream);
  [[nodiscard]] const Operation* find(Serial serial) const;
  void become_idle();

  mutable std::mutex mutex_;
  std::deque<Operation> operations_;  ///< Since the device was last idle, by serial number.
  Serial next_serial_ = host_serial + 1;
  Serial idle_before_ = host_serial + 1;
  static inline std::atomic<bool> has_work = false;  ///< Every access of the host reads it.

  VectorClock host_;  ///< All host threads count as one.
  VectorClock blocking_streams_;
  VectorClock all_streams_;
};

/// Never freed: programs free buffers during exit.
inline Timeline& timeline() {
  static auto* const instance = new Timeline;
  return *instance;
}

}  // namespace assay::lanes
