#include "device/cpu/cache.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace assay {
namespace {

constexpr std::size_t line_bytes = 64;

#ifdef __x86_64__
__attribute__((target("clflushopt"))) void flush_line(char* address) {
  // clflush waits for each line in turn, which is many times slower.
  if (__builtin_cpu_supports("clflushopt")) {
    _mm_clflushopt(address);
  } else {
    _mm_clflush(address);
  }
}
void wait_for_flushes() { _mm_mfence(); }
#elif defined(__aarch64__)
void flush_line(char* address) { asm volatile("dc civac, %0" : : "r"(address) : "memory"); }
void wait_for_flushes() { asm volatile("dsb sy" : : : "memory"); }
#else
#error "Assay cannot flush this processor's caches"
#endif

}  // namespace

std::uint64_t last_level_cache_bytes() {
  std::uint64_t largest = 0;
  std::uint64_t kibibytes = 0;
  for (int index = 0;
       std::ifstream(fmt::format("/sys/devices/system/cpu/cpu0/cache/index{}/size", index)) >>
       kibibytes;
       ++index) {
    largest = std::max(largest, kibibytes * 1024);
  }
  return largest;
}

void flush_from_caches(Region region) {
  for (std::size_t offset = 0; offset < region.bytes; offset += line_bytes) {
    flush_line(static_cast<char*>(region.data) + offset);
  }
  wait_for_flushes();
}

}  // namespace assay
