#pragma once

#include "lanes/fault.hpp"
#include "lanes/runtime/memory.hpp"

#include <string>
#include <vector>

namespace assay::lanes {

/// The shared memory of one block after another. Each variable lies alone in a wide slot, so that
/// an overrun cannot reach its neighbour.
class SharedMemory {
 public:
  SharedMemory();

  void* variable(const void* key, const char* name, std::size_t bytes);
  [[nodiscard]] void* dynamic() const { return start_of(0); }

  /// Leaves no earlier block's values to be relied on.
  void start_block(std::size_t dynamic_bytes);

  [[nodiscard]] bool is_near(std::uintptr_t address) const {
    return address - address_of(space_.at(0)) < slots_.size() * slot_bytes;
  }

  /// For an address that is near. False if the access is out of bounds.
  bool touch(std::uintptr_t address, std::size_t bytes) {
    Slot& slot = slot_at(address);
    if (!slot.is_used) {
      slot.is_used = true;
      static_bytes_ += slot.span.bytes();
    }
    return slot.span.holds(address, bytes);
  }

  /// The size of the variables that this block has touched.
  [[nodiscard]] std::size_t static_bytes() const { return static_bytes_; }
  [[nodiscard]] std::string describe(std::uintptr_t address);
  [[nodiscard]] MemoryPlace describe_byte(std::uintptr_t address);

 private:
  static constexpr std::size_t slot_bytes = 4 << 20;
  static constexpr std::size_t max_slots = 4096;

  struct Slot {
    const void* key;
    std::string variable;  ///< Empty for the dynamic memory.
    Span span;
    bool is_used = false;

    [[nodiscard]] std::string name() const;
  };

  Slot& slot_at(std::uintptr_t address) {
    return slots_[(address - address_of(space_.at(0))) / slot_bytes];
  }
  [[nodiscard]] std::byte* start_of(std::size_t slot) const {
    return space_.at(slot * slot_bytes + slot_bytes / 2);
  }
  void* add(const void* key, std::string variable, std::size_t bytes);

  Mapping space_{max_slots * slot_bytes};
  std::vector<Slot> slots_;  ///< The first is the dynamic memory.
  std::size_t static_bytes_ = 0;
};

}  // namespace assay::lanes
