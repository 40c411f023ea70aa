#include "lanes/runtime/shared_memory.hpp"

#include "lanes/runtime/check/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace assay::lanes {

std::string SharedMemory::Slot::name() const {
  return variable.empty() ? "the dynamic shared memory" : fmt::format("the shared '{}'", variable);
}

SharedMemory::SharedMemory() { add(nullptr, "", 0); }

void* SharedMemory::add(const void* key, std::string variable, std::size_t bytes) {
  if (slots_.size() == max_slots) {
    throw std::length_error(fmt::format("more than {} shared variables", max_slots));
  }
  std::byte* const start = space_.open(slots_.size() * slot_bytes + slot_bytes / 2, slot_bytes / 2);
  // A larger variable is past every GPU's limit, which its first use reports.
  std::memset(start, check_settings().fill, std::min(bytes, slot_bytes / 2));
  slots_.push_back({key, std::move(variable), {address_of(start), address_of(start) + bytes}});
  return start;
}

void* SharedMemory::variable(const void* key, const char* name, std::size_t bytes) {
  const auto known = std::ranges::find(slots_, key, &Slot::key);
  return known != slots_.end() ? start_of(known - slots_.begin()) : add(key, name, bytes);
}

void SharedMemory::start_block(std::size_t dynamic_bytes) {
  slots_.front().span.end = slots_.front().span.begin + dynamic_bytes;
  for (std::size_t index = 0; index < slots_.size(); ++index) {
    if (Slot& slot = slots_[index]; index == 0 || slot.is_used) {
      std::memset(start_of(index), check_settings().fill,
                  std::min(slot.span.bytes(), slot_bytes / 2));
      slot.is_used = index == 0;
    }
  }
  static_bytes_ = 0;
}

std::string SharedMemory::describe(std::uintptr_t address) {
  const Slot& slot = slot_at(address);
  return describe_place(address, slot.span, slot.name());
}

MemoryPlace SharedMemory::describe_byte(std::uintptr_t address) {
  const Slot& slot = slot_at(address);
  return {fmt::format("byte {} of {}", address - slot.span.begin, slot.name()), slot.variable};
}

}  // namespace assay::lanes
