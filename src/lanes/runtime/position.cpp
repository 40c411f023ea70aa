// Follows each lane through the program's structure, as the rewritten source reports it.
#include "lanes/runtime/block.hpp"

namespace assay::lanes::abi {
namespace {

// Puts calls after the conditional operations of the same statement.
constexpr unsigned function_bit = 1U << 31U;

void end_statement(Lane& lane) {
  lane.may_be_ahead |= lane.has_written;
  if (lane.is_unsettled) {
    lane.block.checker().settle(lane);
  }
}

}  // namespace

bool on_device() noexcept { return running_lane != nullptr; }

unsigned lane() noexcept { return calling_lane().number; }

void enter_function(unsigned number, const char* file, unsigned line) noexcept {
  Lane* const lane = running_lane;
  if (lane == nullptr) {
    return;
  }
  unsigned turn = 0;
  if (!lane->path.empty()) {
    Frame& caller = lane->path.back();
    turn = caller.last_callee == number ? caller.last_callee_turn + 1 : 0;
    caller.last_callee = number;
    caller.last_callee_turn = turn;
  }
  lane->path.push_back({.number = number | function_bit, .turn = turn, .line = line, .file = file});
  if (__builtin_frame_address(0) < lane->stack + Lane::spare_stack_bytes) {
    lane->fail(FaultKind::crash, "the thread's stack overflows");
  }
}

void enter_conditional_call(unsigned number) noexcept {
  if (Lane* const lane = running_lane) {
    const Frame& outer = lane->path.back();
    lane->path.push_back({.number = number, .line = outer.line, .file = outer.file});
  }
}

void enter_loop(LoopKind kind) noexcept {
  enter_conditional_call(0);
  if (Lane* const lane = running_lane) {
    lane->path.back().loop = kind;
  }
}

void leave() noexcept {
  if (Lane* const lane = running_lane) {
    // Lanes that are still in a loop, or did not return early, may write before they come here.
    lane->may_be_ahead |= lane->has_returned_early || lane->path.back().loop != LoopKind::none;
    lane->path.pop_back();
  }
}

// The loop's step and condition belong to the next turn, and to the loop's own line.
void next_turn() noexcept {
  if (Lane* const lane = running_lane) {
    Frame& loop = lane->path.back();
    ++loop.turn;
    loop.statement = 0;
    loop.line = lane->path[lane->path.size() - 2].line;
    loop.last_callee = 0;
    loop.kind = StatementKind::plain;
    end_statement(*lane);
  }
}

void at(unsigned number, unsigned line, StatementKind kind) noexcept {
  if (Lane* const lane = running_lane) {
    Frame& frame = lane->path.back();
    frame.statement = number;
    frame.line = line;
    frame.last_callee = 0;
    frame.kind = kind;
    lane->has_returned_early = false;
    end_statement(*lane);
  }
}

void rejoin() noexcept {
  if (Lane* const lane = running_lane) {
    lane->may_be_ahead = true;
  }
}

void return_early() noexcept {
  if (Lane* const lane = running_lane) {
    lane->has_returned_early = true;
  }
}

}  // namespace assay::lanes::abi
