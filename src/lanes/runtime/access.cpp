#include "lanes/runtime/access.hpp"

#include "lanes/runtime/grid.hpp"
#include "lanes/runtime/verification.hpp"

#include <fmt/core.h>
#include <unistd.h>

namespace assay::lanes {
namespace {

bool open_pages(std::uintptr_t address, std::size_t bytes) {
  const std::uintptr_t first = address - address % sysconf(_SC_PAGESIZE);
  return mprotect(pointer_to(first), address + bytes - first, PROT_READ | PROT_WRITE) == 0;
}

void check_copy(Lane& lane, const PendingCopy& copy, bool has_arrived) {
  const auto check_end = [&](Span span, Access access) {
    const std::optional<Space> space =
        span.bytes() > 0 ? check_bounds(lane, span, access) : std::nullopt;
    if (space && are_checks_on) {
      lane.block.checker().check_copy(lane, span, *space, access, has_arrived);
    }
  };
  check_end(span_of(copy.from, copy.bytes), Access::read);
  check_end(span_of(copy.to, copy.bytes + copy.zero_bytes), Access::write);
}

}  // namespace

void fail_access(Lane& lane, std::uintptr_t address, std::size_t bytes, Access access) {
  SharedMemory& shared = lane.block.shared();
  const auto describe = [&] {
    return fmt::format(
        "it {} {} bytes {}", access == Access::read ? "reads" : "writes", bytes,
        shared.is_near(address) ? shared.describe(address) : memory().describe(address));
  };
  if (access == Access::write) {
    lane.block.grid().has_other_effects = true;
  }
  const auto may_go_on = [&] {
    if (journal::is_on()) {
      return tolerate(FaultKind::out_of_bounds, lane.block.launch().kernel.name, lane.place(),
                      describe);
    }
    return are_checks_on && !is_in_harness() &&
           lane.block.grid().put_off(lane.fault(FaultKind::out_of_bounds, describe()));
  };
  const bool is_near = shared.is_near(address) || memory().is_in_margin(address);
  if (!is_near || !may_go_on() || !open_pages(address, bytes)) {
    lane.fail(FaultKind::out_of_bounds, describe());
  }
}

void fail_shared_limit(Lane& lane) {
  const Launch& launch = lane.block.launch();
  lane.fail(
      FaultKind::shared_limit,
      fmt::format("it uses {} bytes of static shared memory and {} of dynamic, and {} allows "
                  "it {} static and {} in all",
                  lane.block.shared().static_bytes(), launch.dynamic_shared_bytes,
                  launch.gpu.architecture, launch.gpu.shared_bytes, launch.allowed_shared_bytes));
}

std::optional<Space> begin_watched_access(Lane& lane, Span span, Access access) {
  if (is_on_stack(lane, span.begin)) {
    return std::nullopt;
  }
  lane.wait({});
  lane.has_written = true;
  if (lane.may_be_waiting()) {
    lane.block.note_possible_wait();
  }
  // A flag orders other accesses even where it lies in static memory that has no region.
  return check_bounds(lane, span, access).value_or(Space::global);
}

void end_watched_access(Lane& lane, const volatile void* pointer, bool has_changed) {
  const std::uintptr_t address = address_of(pointer);
  if (is_on_stack(lane, address)) {
    return;
  }
  if (has_changed) {
    if (std::atomic<bool>& noted = lane.block.grid().has_atomics;
        !noted && !lane.block.shared().is_near(address)) {
      noted = true;
    }
    lane.polled = {};
    lane.block.note_progress();
  } else if (std::ranges::count(lane.polled, address) > 0) {
    lane.block.note_idle_poll(lane);
  } else {
    std::ranges::rotate(lane.polled, lane.polled.end() - 1);
    lane.polled.front() = address;
  }
}

namespace abi {

std::uint64_t update(volatile void* address, std::size_t bytes, Atomic atomic,
                     std::uint64_t (*next)(std::uint64_t, const void*),
                     const void* state) noexcept {
  const auto apply = [&]<class Word>(Word /*type*/) -> std::uint64_t {
    return update_word(static_cast<volatile Word*>(address), atomic,
                       [&](Word old) { return static_cast<Word>(next(old, state)); });
  };
  switch (bytes) {
    case 1: return apply(std::uint8_t{});
    case 2: return apply(std::uint16_t{});
    case 4: return apply(std::uint32_t{});
    default: return apply(std::uint64_t{});
  }
}

void fence(Scope scope, bool acquires, bool releases) noexcept {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  Lane* const lane = running_lane;
  if (lane == nullptr || !are_checks_on) {
    return;
  }
  if (lane->block.launch().gpu.is_amd()) {
    lane->wait({});  // The fence covers what every lane of the wave has done before it.
  }
  BlockChecker& checker = lane->block.checker();
  checker.settle(*lane);
  if (acquires) {
    checker.acquire(*lane, scope);
  }
  if (releases) {
    checker.order().release(lane->thread, scope);
  }
}

void* shared_variable(const void* key, const char* name, std::size_t bytes) noexcept {
  try {
    return storage_of_thread().shared.variable(key, name, bytes);
  } catch (const std::length_error& error) {
    refuse(error.what());
  }
}

void* dynamic_shared() { return storage_of_thread().shared.dynamic(); }

bool add_variable(const char* name, const volatile void* address, std::size_t bytes) noexcept {
  memory().add({span_of(address, bytes), fmt::format("'{}'", name), nullptr, true, name});
  if (journal::is_on()) {
    journal_writer().add_buffer(const_cast<const void*>(address), bytes, name);
  }
  return true;
}

void copy_later(void* to, const void* from, std::size_t bytes, std::size_t zero_bytes) noexcept {
  Lane& lane = calling_lane();
  if (address_of(to) % bytes != 0 || address_of(from) % bytes != 0) {
    lane.fail(FaultKind::crash, fmt::format("a copy of {} bytes has a misaligned address", bytes));
  }
  lane.copies.push_back({to, from, bytes - zero_bytes, zero_bytes, lane.copy_groups});
  check_copy(lane, lane.copies.back(), false);
}

void commit_copies() noexcept { ++calling_lane().copy_groups; }

void finish_copies(std::size_t groups_left) noexcept {
  Lane& lane = calling_lane();
  auto copy = lane.copies.begin();
  for (; copy != lane.copies.end() && copy->group + groups_left < lane.copy_groups; ++copy) {
    check_copy(lane, *copy, true);
    std::memcpy(copy->to, copy->from, copy->bytes);
    std::memset(static_cast<std::byte*>(copy->to) + copy->bytes, 0, copy->zero_bytes);
  }
  lane.copies.erase(lane.copies.begin(), copy);
}

}  // namespace abi
}  // namespace assay::lanes
