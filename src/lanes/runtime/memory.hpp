// The memory that kernels may touch, other than their stacks and shared memory.
#pragma once

#include "lanes/runtime/mapping.hpp"

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

namespace assay::lanes {

/// The empty address space on each side of an allocation.
constexpr std::size_t moat_bytes = 256 << 20;

struct Span {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;

  auto operator<=>(const Span&) const = default;

  [[nodiscard]] std::size_t bytes() const { return end - begin; }
  [[nodiscard]] bool holds(std::uintptr_t address, std::size_t count) const {
    return address >= begin && address <= end && count <= end - address;
  }
};

inline Span span_of(const volatile void* start, std::size_t bytes) {
  return {address_of(start), address_of(start) + bytes};
}

/// "at byte 4096 of 'x', which has 4096 bytes".
std::string describe_place(std::uintptr_t address, Span span, const std::string& name);

struct Region {
  Span span;
  std::string name;
  std::shared_ptr<Mapping> mapping;  ///< If it was allocated here.
  bool is_variable = false;
  std::string variable;    ///< The program's own name for it, if that is known.
  std::size_t number = 0;  ///< In the order in which regions were added.
};

/// Memory that a kernel may touch.
struct Reach {
  Span span;
  bool is_region = false;  ///< Otherwise it is a thread's own, or a literal: nothing races there.
};

class Memory {
 public:
  /// Zeroed, and far from every other allocation. `region` gives its names. Throws
  /// std::bad_alloc.
  void* allocate(std::size_t bytes, Region region);
  void add(Region region);

  /// Forgets the regions that begin within `span`, and frees those that were allocated here.
  bool remove(Span span);

  [[nodiscard]] std::optional<Region> region_at(const volatile void* pointer) const;

  /// Memory around `address` that a kernel may touch; empty if it may not touch that.
  [[nodiscard]] Reach reach(std::uintptr_t address) const;

  /// Whether a forbidden address lies in the empty space round an allocation or a variable.
  [[nodiscard]] bool is_in_margin(std::uintptr_t address) const;

  /// Where a forbidden address lies, for a message.
  [[nodiscard]] std::string describe(std::uintptr_t address) const;

 private:
  /// The last region to begin at or before the address, and the next. Either may be null.
  [[nodiscard]] std::pair<const Region*, const Region*> neighbours(std::uintptr_t address) const;

  mutable std::mutex mutex_;
  std::map<std::uintptr_t, Region> regions_;
  std::size_t regions_added_ = 0;
};

/// Whether the address is among the calling thread's own variables.
bool is_thread_local(std::uintptr_t address);

Memory& memory();

}  // namespace assay::lanes
