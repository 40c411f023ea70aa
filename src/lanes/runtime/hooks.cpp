// The calls that GCC puts before each access under -fsanitize=thread and -fsanitize=alignment, and
// the library calls that the linker diverts. The sanitizers' own libraries are never linked.
#include "lanes/runtime/access.hpp"
#include "lanes/runtime/check/results.hpp"
#include "lanes/runtime/grid.hpp"

#include <fmt/core.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace assay::lanes {
namespace {

// This is apart from on_access so that host code, which is checked too, pays for none of it.
[[gnu::noinline]] void on_lane_access(Lane& lane, Span span, Access access) {
  check_plain_access(lane, span, access);
}

[[gnu::always_inline]] inline void on_access(const void* pointer, std::size_t bytes,
                                             Access access) {
  if (bytes == 0) {
    return;
  }
  if (Lane* const lane = running_lane) {
    on_lane_access(*lane, span_of(pointer, bytes), access);
  } else {
    check_host_access(span_of(pointer, bytes), access);
  }
}

void on_volatile_access(const void* pointer, std::size_t bytes, Access access) {
  const Span span = span_of(pointer, bytes);
  Lane* const lane = running_lane;
  if (lane == nullptr) {
    check_host_access(span, access, true);
    return;
  }
  const std::optional<Space> space = begin_watched_access(*lane, span, access);
  if (space && are_checks_on) {
    lane->block.checker().check_volatile(*lane, span, *space, access);
  }
  end_watched_access(*lane, pointer, access == Access::write);
}

using AtomicKind = abi::Atomic::Kind;

template <class Word>
bool compare_and_swap(volatile Word* address, Word* expected, Word value, int order) {
  const Word old = update_word(address, abi::ordered(AtomicKind::swap, order),
                               [&](Word seen) { return seen == *expected ? value : seen; });
  return std::exchange(*expected, old) == old;
}

void* on_allocation(void* start, std::size_t bytes) {
  if (running_lane != nullptr && start != nullptr) {
    running_lane->block.grid().has_other_effects = true;
    memory().add({span_of(start, bytes), "an allocation in device code"});
  }
  return start;
}

void* on_release(void* start) {
  if (running_lane != nullptr) {
    memory().remove({address_of(start), address_of(start) + 1});
  }
  return start;
}

/// The head of GCC's description of a misaligned access.
struct AlignmentSite {
  const char* file;
  std::uint32_t line;
  std::uint32_t column;
  const void* type;
  std::uint8_t alignment_log;
  std::uint8_t use;
};

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)
#pragma GCC visibility push(default)
extern "C" {

#define ASSAY_ACCESS_HOOKS(bytes)                                                             \
  void __tsan_read##bytes(void* at) { on_access(at, bytes, Access::read); }                   \
  void __tsan_write##bytes(void* at) { on_access(at, bytes, Access::write); }                 \
  void __tsan_volatile_read##bytes(void* at) { on_volatile_access(at, bytes, Access::read); } \
  void __tsan_volatile_write##bytes(void* at) { on_volatile_access(at, bytes, Access::write); }
ASSAY_ACCESS_HOOKS(1)
ASSAY_ACCESS_HOOKS(2)
ASSAY_ACCESS_HOOKS(4)
ASSAY_ACCESS_HOOKS(8)
ASSAY_ACCESS_HOOKS(16)

void __tsan_read_range(void* at, std::size_t bytes) { on_access(at, bytes, Access::read); }
void __tsan_write_range(void* at, std::size_t bytes) { on_access(at, bytes, Access::write); }
void __tsan_vptr_update(void* at, void* /*table*/) { on_access(at, sizeof(void*), Access::write); }
void __tsan_init() {}

#define ASSAY_UPDATE_HOOK(bits, Word, name, kind, result)                                     \
  Word __tsan_atomic##bits##_##name(volatile Word* at, Word value, int order) {               \
    return update_word(at, abi::ordered(AtomicKind::kind, order),                             \
                       [=]([[maybe_unused]] Word old) { return static_cast<Word>(result); }); \
  }
#define ASSAY_SWAP_HOOK(bits, Word, name)                                                     \
  bool __tsan_atomic##bits##_##name(volatile Word* at, Word* expected, Word value, int order, \
                                    int) {                                                    \
    return compare_and_swap(at, expected, value, order);                                      \
  }
#define ASSAY_ATOMIC_HOOKS(bits, Word)                                                           \
  Word __tsan_atomic##bits##_load(volatile Word* at, int order) {                                \
    return update_word(at, abi::ordered(AtomicKind::load, order), [](Word old) { return old; }); \
  }                                                                                              \
  ASSAY_UPDATE_HOOK(bits, Word, store, store, value)                                             \
  ASSAY_UPDATE_HOOK(bits, Word, exchange, exchange, value)                                       \
  ASSAY_UPDATE_HOOK(bits, Word, fetch_add, update, old + value)                                  \
  ASSAY_UPDATE_HOOK(bits, Word, fetch_sub, update, old - value)                                  \
  ASSAY_UPDATE_HOOK(bits, Word, fetch_and, update, old& value)                                   \
  ASSAY_UPDATE_HOOK(bits, Word, fetch_or, update, old | value)                                   \
  ASSAY_UPDATE_HOOK(bits, Word, fetch_xor, update, old ^ value)                                  \
  ASSAY_UPDATE_HOOK(bits, Word, fetch_nand, update, ~(old & value))                              \
  ASSAY_SWAP_HOOK(bits, Word, compare_exchange_strong)                                           \
  ASSAY_SWAP_HOOK(bits, Word, compare_exchange_weak)
ASSAY_ATOMIC_HOOKS(8, std::uint8_t)
ASSAY_ATOMIC_HOOKS(16, std::uint16_t)
ASSAY_ATOMIC_HOOKS(32, std::uint32_t)
ASSAY_ATOMIC_HOOKS(64, std::uint64_t)

void __tsan_atomic_thread_fence(int order) {
  abi::fence(abi::Scope::device, abi::acquires(order), abi::releases(order));
}
void __tsan_atomic_signal_fence(int /*order*/) {}

void __ubsan_handle_type_mismatch_v1(const AlignmentSite* site, std::uintptr_t address) {
  // Uses past these bind a reference, as to the far end of a range, and touch nothing.
  constexpr std::uint8_t member_access = 3;
  constexpr std::uint8_t store = 1;
  if (running_lane != nullptr && (site->use <= store || site->use == member_access)) {
    running_lane->fail(FaultKind::crash,
                       fmt::format("the address {:#x} is misaligned for a type that needs {} bytes",
                                   address, 1U << site->alignment_log));
  }
}

void* __wrap_memmove(void* to, const void* from, std::size_t bytes) {
  on_access(from, bytes, Access::read);
  on_access(to, bytes, Access::write);
  return std::memmove(to, from, bytes);
}
void* __wrap_memcpy(void* to, const void* from, std::size_t bytes) {
  return __wrap_memmove(to, from, bytes);
}
void* __wrap_memset(void* to, int byte, std::size_t bytes) {
  on_access(to, bytes, Access::write);
  return std::memset(to, byte, bytes);
}

void* __wrap_malloc(std::size_t bytes) { return on_allocation(std::malloc(bytes), bytes); }
void __wrap_free(void* start) { std::free(on_release(start)); }
void* __wrap__Znwm(std::size_t bytes) { return on_allocation(operator new(bytes), bytes); }
void* __wrap__Znam(std::size_t bytes) { return on_allocation(operator new[](bytes), bytes); }
void __wrap__ZdlPvm(void* start, std::size_t /*bytes*/) { operator delete(on_release(start)); }
void __wrap__ZdaPv(void* start) { operator delete[](on_release(start)); }

// A wave prints one statement for all its lanes before the next.
int __wrap_printf(const char* format, ...) {  // NOLINT(modernize-avoid-variadic-functions)
  if (running_lane != nullptr) {
    running_lane->block.grid().has_other_effects = true;
    abi::converge();
  }
  std::va_list arguments;
  va_start(arguments, format);
  char* text = nullptr;
  const int count = vasprintf(&text, format, arguments);
  va_end(arguments);
  if (count >= 0) {
    std::fwrite(text, 1, count, stdout);
    if (running_lane != nullptr) {
      record_result({text, static_cast<std::size_t>(count)});
    }
    std::free(text);
  }
  return count;
}

[[noreturn]] void __wrap___assert_fail(const char* condition, const char* file, unsigned line,
                                       const char* function) {
  if (running_lane != nullptr) {
    running_lane->fail(FaultKind::crash, fmt::format("the assertion '{}' fails", condition));
  }
  fmt::print(stderr, "{}:{}: {}: the assertion '{}' fails\n", file, line, function, condition);
  std::abort();
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-macro-parentheses)

}  // namespace assay::lanes
