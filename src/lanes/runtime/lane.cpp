#include "lanes/runtime/lane.hpp"

#include "lanes/finding_text.hpp"
#include "lanes/runtime/block.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ranges>
#include <tuple>

namespace assay::lanes {
namespace {

struct BorrowedStack {
  void deallocate(boost::context::stack_context& /*stack*/) {}
};

}  // namespace

Lane::Lane(Block& its_block, Wave& its_wave, unsigned its_thread, std::byte* its_stack)
    : block(its_block),
      wave(its_wave),
      thread(its_thread),
      number(its_thread % its_block.launch().gpu.wave_size),
      index(index_in(its_block.launch().block, its_thread)),
      stack(its_stack) {
  boost::context::stack_context extent;
  extent.size = stack_bytes;
  extent.sp = stack + stack_bytes;
  own_.fiber = {std::allocator_arg, boost::context::preallocated(extent.sp, extent.size, extent),
                BorrowedStack(), [this](boost::context::fiber&& caller) -> boost::context::fiber {
                  scheduler_.fiber = std::move(caller);
                  serve();
                }};
}

void Lane::serve() {
  const abi::Kernel& kernel = block.launch().kernel;
  for (;;) {
    has_exited = false;
    has_returned_early = false;
    polled = {};
    copies.clear();
    has_written = may_be_ahead = false;
    kernel.run(kernel.arguments);
    block.checker().settle(*this);
    has_exited = true;
    give_way();
  }
}

void Lane::resume() {
  running_lane = this;
  thread_index = index;
  own_.fiber = std::move(own_.fiber).resume();
  running_lane = nullptr;
  block.checker().note_stored();
}

void Lane::give_way() { scheduler_.fiber = std::move(scheduler_.fiber).resume(); }

void Lane::wait(const Event& wanted) {
  event = wanted;
  give_way();
  has_written = may_be_ahead = false;
}

void Lane::fail(FaultKind kind, const std::string& text) {
  block.stop(fault(kind, text));
  for (;;) {
    give_way();
  }
}

std::string Lane::place() const {
  return path.empty() ? block.launch().place()
                      : fmt::format("{}:{}", path.back().file, path.back().line);
}

std::string Lane::name() const { return "thread " + text_of(index); }

bool Lane::may_be_waiting() const {
  for (const Frame& frame : std::views::reverse(path)) {
    if (frame.loop != abi::LoopKind::none) {
      const bool is_in_condition = frame.statement == 0;
      return is_in_condition || frame.loop == abi::LoopKind::open_ended;
    }
  }
  return false;
}

Fault Lane::fault(FaultKind kind, const std::string& text) const {
  const Launch& launch = block.launch();
  const Finding finding{.kind = kind,
                        .actor = {.file = path.empty() ? launch.file : path.back().file,
                                  .line = path.empty() ? launch.line : path.back().line,
                                  .kernel = launch.kernel.name,
                                  .block = as_index(block_index),
                                  .thread = as_index(index)},
                        .advice = text};
  if (kind == FaultKind::refusal) {
    return {finding, line_for(finding)};
  }
  return {finding,
          fmt::format("{} (in {}, block {}, {}, wave {})", line_for(finding), launch.kernel.name,
                      text_of(block_index), name(), launch.gpu.wave_size)};
}

std::strong_ordering compare_places(const Lane& one, const Lane& other) {
  const auto is_memory = [](const Lane& lane) {
    return lane.event.kind == Event::Kind::memory ? 1 : 0;
  };
  // Within one statement the order is not known. A memory event is safe to do early, since no
  // other lane takes part. Otherwise a call comes before the operation that takes its result.
  const auto by_kind = is_memory(other) <=> is_memory(one);
  for (std::size_t depth = 0; depth < std::min(one.path.size(), other.path.size()); ++depth) {
    const Frame& mine = one.path[depth];
    const Frame& theirs = other.path[depth];
    if (mine.number != theirs.number) {
      return by_kind != 0 ? by_kind : mine.number <=> theirs.number;
    }
    if (const auto order =
            std::tie(mine.turn, mine.statement) <=> std::tie(theirs.turn, theirs.statement);
        order != 0) {
      return order;
    }
  }
  return by_kind != 0 ? by_kind : other.path.size() <=> one.path.size();
}

Lane& calling_lane() {
  if (running_lane == nullptr) {
    std::fputs("assay: the host calls a function that only device code may call\n", stderr);
    std::exit(1);
  }
  return *running_lane;
}

}  // namespace assay::lanes
