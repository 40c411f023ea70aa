#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <new>

namespace assay::lanes {

inline std::uintptr_t address_of(const volatile void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

inline void* pointer_to(std::uintptr_t address) {
  return reinterpret_cast<void*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Address space that costs no memory until it is opened and touched.
class Mapping {
 public:
  explicit Mapping(std::size_t bytes)
      : start_(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
        bytes_(bytes) {
    if (start_ == MAP_FAILED) {
      throw std::bad_alloc();
    }
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { munmap(start_, bytes_); }

  [[nodiscard]] std::byte* at(std::size_t offset) const {
    return static_cast<std::byte*>(start_) + offset;
  }

  /// `offset` is a whole number of pages.
  [[nodiscard]] std::byte* open(std::size_t offset, std::size_t bytes) const {
    if (mprotect(at(offset), bytes, PROT_READ | PROT_WRITE) != 0) {
      throw std::bad_alloc();
    }
    return at(offset);
  }

 private:
  void* start_;
  std::size_t bytes_;
};

}  // namespace assay::lanes
