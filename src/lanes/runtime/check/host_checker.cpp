#include "lanes/runtime/check/host_checker.hpp"

#include "lanes/protocol.hpp"
#include "lanes/runtime/check/conflicts.hpp"
#include "lanes/runtime/check/findings.hpp"
#include "lanes/runtime/check/results.hpp"
#include "lanes/runtime/check/unwritten.hpp"

#include <execinfo.h>
#include <fmt/core.h>
#include <link.h>

#include <set>

namespace assay::lanes {
namespace {

/// Of the calling thread, as far as they lie in the program's own file.
std::string return_addresses() {
  std::array<void*, 24> frames{};
  const int depth = backtrace(frames.data(), frames.size());
  std::string text;
  for (void* const frame : std::span(frames.data(), depth)) {
    Dl_info symbol{};
    link_map* file = nullptr;
    if (dladdr1(frame, &symbol, reinterpret_cast<void**>(&file), RTLD_DL_LINKMAP) != 0 &&
        file->l_name[0] == '\0') {
      text += fmt::format("{:x} ", address_of(frame) - file->l_addr - 1);
    }
  }
  return text;
}

void report_race_with_host(const Stamp& earlier, Access access, std::uintptr_t address) {
  // Walking the stack is slow, and a loop over a buffer races at every element.
  constexpr unsigned most_walks_for_a_site = 64;
  thread_local std::map<std::pair<SiteNumber, Access>, std::pair<unsigned, std::set<std::string>>>
      known;
  auto& [walks, stacks] = known[{earlier.site, access}];
  if (++walks > most_walks_for_a_site) {
    return;
  }
  const auto [stack, is_new] = stacks.insert(return_addresses());
  if (is_new) {
    note_finding(
        {FaultKind::race,
         {.access = access == Access::write ? "write" : "read", .return_addresses = *stack},
         actor_of(earlier),
         describe_global(address),
         "Wait for the stream, an event or the device before the host touches it."});
  }
}

/// Only a library that stands in for the device touches such memory from the host. It comes after
/// all that is queued, as it would in the default stream.
void touch_device_memory(Span span, Access access) {
  if (Timeline::is_busy()) {
    timeline().wait_for_device();
  }
  const Stamp stamp{.thread = thread_key(host_serial, 0), .access = Access::write};
  for_each_piece(span, [&](std::uintptr_t base, Cells cells) {
    Chunk& chunk = shadow.chunk_at(base);
    const std::scoped_lock lock(chunk);
    if (access == Access::write) {
      chunk.writes.add(cells, stamp, [](const Stamp& /*other*/) { return true; });
    } else if (chunk.writes.at(cells.begin).thread == 0 && check_settings().finds_unwritten_reads) {
      fill_unwritten(chunk, base, cells, protocol::usual_fill);
    }
  });
  if (access == Access::read) {
    record_result({static_cast<const char*>(pointer_to(span.begin)), span.bytes()});
  }
}

}  // namespace

RunningOperation::RunningOperation(Stream& stream, Operation operation)
    : operation_(std::move(operation)),
      past_(timeline().enqueue(stream, operation_)),
      outer_(std::exchange(running_operation, this)) {}

RunningOperation::~RunningOperation() { running_operation = outer_; }

void RunningOperation::check(Span span, Access access) const {
  const bool is_on_device = shadow.is_device_allocation(span.begin);
  if (!are_checks_on || (!is_on_device && !memory().region_at(pointer_to(span.begin)))) {
    return;
  }
  const Stamp stamp{
      .thread = thread_key(operation_.first, 0), .site = operation_.site, .access = access};
  const auto is_behind = [&](const Stamp& other) {
    return other.thread == stamp.thread || past_.holds(other.serial());
  };
  for_each_piece(span, [&](std::uintptr_t base, Cells cells) {
    Chunk& chunk = shadow.chunk_at(base);
    const std::scoped_lock lock(chunk);
    bool may_be_unwritten = false;
    chunk.for_each_rival(cells, stamp, [&](const Stamp& other, unsigned byte) {
      may_be_unwritten |= other.thread == 0;
      if (!is_behind(other) && is_first_finding(FaultKind::race, other.site, stamp.site)) {
        const Conflict conflict{other, stamp, Conflict::Distance::streams};
        note_finding({FaultKind::race, actor_of(stamp), actor_of(other),
                      describe_global(base + byte), advice_for(FaultKind::race, conflict)});
      }
    });
    if (may_be_unwritten && is_on_device && access == Access::read) {
      find_unwritten(chunk, base, cells, stamp);
    }
    chunk.history_for(stamp).add(cells, stamp, is_behind);
  });
  enforce_check_limit(stamp.site);
}

void RunningOperation::find_unwritten(const Chunk& chunk, std::uintptr_t base, Cells cells,
                                      const Stamp& stamp) const {
  if (!check_settings().finds_unwritten_reads) {
    return;
  }
  if (operation_.copies_to_host) {  // What the host does with them is not followed.
    fill_unwritten(chunk, base, cells, protocol::usual_fill);
    return;
  }
  const auto address = fill_unwritten(chunk, base, cells, fill_at(stamp.site));
  if (address && is_first_finding(FaultKind::possible_uninitialised_read, stamp.site, stamp.site)) {
    note_unwritten_read(stamp, describe_global(*address), false);
  }
}

void check_host_access_in_full(Span span, Access access, bool is_strong) {
  if (!are_checks_on) {
    return;
  }
  if (running_operation != nullptr) {
    running_operation->check(span, access);
    return;
  }
  if (shadow.is_device_allocation(span.begin)) {
    touch_device_memory(span, access);
    return;
  }
  const Past past = timeline().past_of_host();
  bool must_wait = false;
  for_each_piece(span, [&](std::uintptr_t base, Cells cells) {
    Chunk* const chunk = shadow.find(base);
    if (chunk == nullptr) {
      return;
    }
    const std::scoped_lock lock(*chunk);
    chunk->for_each_rival(cells, {.access = access}, [&](const Stamp& other, unsigned byte) {
      if (must_wait || past.holds(other.serial())) {
        return;
      }
      // A host that polls a kernel's flag has waited for that kernel.
      must_wait = does_host_wait_unseen || (is_strong && other.manner.is_strong());
      if (!must_wait) {
        report_race_with_host(other, access, base + byte);
      }
    });
  });
  if (must_wait) {
    timeline().wait_for_device();
  }
}

}  // namespace assay::lanes
