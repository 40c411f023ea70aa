#pragma once

#include "lanes/fault.hpp"

#include <assay/lanes/model/abi.hpp>

#include <boost/context/fiber.hpp>

#include <array>
#include <compare>
#include <string>
#include <vector>

namespace assay::lanes {

class Block;
class Wave;
using abi::LaneSet;

/// A function or a loop that a lane is in, and how far it has got there.
struct Frame {
  unsigned number = 0;
  unsigned turn = 0;
  unsigned statement = 0;
  unsigned line = 0;
  const char* file = "";
  unsigned last_callee = 0;  ///< Within the statement, so that two calls of one function differ.
  unsigned last_callee_turn = 0;
  abi::StatementKind kind = abi::StatementKind::plain;
  abi::LoopKind loop = abi::LoopKind::none;
};

/// What a lane waits to do. Nothing else makes it give way to the others.
struct Event {
  enum class Kind : std::uint8_t { memory, cross_lane, barrier };

  Kind kind = Kind::memory;
  abi::Call call{""};
  const void* operand = nullptr;
  std::size_t operand_bytes = 0;
};

struct PendingCopy {
  void* to;
  const void* from;
  std::size_t bytes;
  std::size_t zero_bytes;
  std::size_t group;
};

/// One thread of a block, as a fiber. It serves the same thread of one block after another.
class Lane {
 public:
  // A GPU thread has up to 512 KiB. The odd part keeps stacks out of each other's cache sets.
  static constexpr std::size_t stack_bytes = (640 << 10) + 4096 + 192;
  static constexpr std::size_t spare_stack_bytes = 96 << 10;

  Lane(Block& its_block, Wave& its_wave, unsigned its_thread, std::byte* its_stack);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() = default;

  /// Runs the lane to its next event or its end.
  void resume();

  /// From within the lane: returns once the scheduler has chosen it.
  void wait(const Event& wanted);

  /// From within the lane: ends the launch.
  [[noreturn]] void fail(FaultKind kind, const std::string& text);

  /// `text` with this lane's file, line, kernel and indices round it.
  [[nodiscard]] Fault fault(FaultKind kind, const std::string& text) const;
  [[nodiscard]] std::string place() const;
  [[nodiscard]] std::string name() const;
  [[nodiscard]] LaneSet bit() const { return LaneSet{1} << number; }

  /// Whether a value that it reads now may decide if its innermost loop goes on.
  [[nodiscard]] bool may_be_waiting() const;
  [[nodiscard]] bool drops_result() const { return is_in(abi::StatementKind::lone_atomic); }
  [[nodiscard]] bool precedes_swap() const { return is_in(abi::StatementKind::before_swap); }

  Block& block;
  Wave& wave;
  unsigned thread;  ///< In its block.
  unsigned number;  ///< In its wave.
  abi::Extent index;
  std::byte* stack;  ///< The lowest address.

  std::vector<Frame> path;
  Event event;
  std::uint64_t waiting_since = 0;
  bool has_exited = false;
  bool has_returned_early = false;         ///< Its last statement was a return within a branch.
  std::array<std::uintptr_t, 4> polled{};  ///< The latest addresses read since its last write.
  bool is_unsettled = false;  ///< The checker has work to do once the last access has been made.

  // On AMD: since it last waited for its wave, it has written; and other lanes may have.
  bool has_written = false;
  bool may_be_ahead = false;

  std::vector<PendingCopy> copies;
  std::size_t copy_groups = 0;

 private:
  /// Destroying a fiber would unwind it, through frames that cannot throw. Its stack is not its
  /// own, so it is simply dropped.
  union Continuation {
    Continuation() : fiber() {}
    ~Continuation() {}  // NOLINT(modernize-use-equals-default): that would be deleted.
    boost::context::fiber fiber;
  };

  [[nodiscard]] bool is_in(abi::StatementKind kind) const {
    return !path.empty() && path.back().kind == kind;
  }

  void give_way();
  [[noreturn]] void serve();

  Continuation own_;
  Continuation scheduler_;
};

/// Which of two waiting lanes is further behind in the program, if either.
std::strong_ordering compare_places(const Lane& one, const Lane& other);

/// Null on the host.
inline thread_local Lane* running_lane = nullptr;

/// The lane that makes a call which only device code may make.
Lane& calling_lane();

}  // namespace assay::lanes
