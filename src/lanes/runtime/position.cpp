// Follows each lane through the program's structure, as the rewritten source reports it.
#include "lanes/runtime/lane.hpp"

namespace assay::lanes::abi {
namespace {

// Puts calls after the conditional operations of the same statement.
constexpr unsigned function_bit = 1U << 31U;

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

void enter_loop() noexcept { enter_conditional_call(0); }

void leave() noexcept {
  if (Lane* const lane = running_lane) {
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
  }
}

void at(unsigned number, unsigned line) noexcept {
  if (Lane* const lane = running_lane) {
    Frame& frame = lane->path.back();
    frame.statement = number;
    frame.line = line;
    frame.last_callee = 0;
    lane->has_returned_early = false;
  }
}

void return_early() noexcept {
  if (Lane* const lane = running_lane) {
    lane->has_returned_early = true;
  }
}

}  // namespace assay::lanes::abi
