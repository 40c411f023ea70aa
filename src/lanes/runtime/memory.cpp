#include "lanes/runtime/memory.hpp"

#include "lanes/runtime/check/shadow.hpp"
#include "lanes/runtime/repeats.hpp"

#include <fmt/core.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <span>

namespace assay::lanes {
namespace {

// This near a device variable there is only padding, or another of them.
constexpr std::size_t variable_margin_bytes = 4096;

struct Segment {
  Span span;
  bool is_writable = false;
  bool is_thread_local = false;
};

/// The segment of a loaded file that holds the address: literals, statics, and this thread's
/// locals.
Segment segment_at(std::uintptr_t address) {
  Segment found{{address, address}};
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t, void* data) {
        Segment& wanted = *static_cast<Segment*>(data);
        for (const auto& header : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
          const std::uintptr_t begin = header.p_type == PT_TLS ? address_of(file->dlpi_tls_data)
                                                               : file->dlpi_addr + header.p_vaddr;
          if (const Span span{begin, begin + header.p_memsz};
              (header.p_type == PT_LOAD || (header.p_type == PT_TLS && begin != 0)) &&
              span.holds(wanted.span.begin, 1)) {
            wanted = {span, (header.p_flags & PF_W) != 0, header.p_type == PT_TLS};
            return 1;
          }
        }
        return 0;
      },
      &found);
  return found;
}

}  // namespace

std::string describe_place(std::uintptr_t address, Span span, const std::string& name) {
  return fmt::format("at byte {} of {}, which has {} bytes",
                     static_cast<std::intptr_t>(address - span.begin), name, span.bytes());
}

void* Memory::allocate(std::size_t bytes, Region region) {
  auto mapping = std::make_shared<Mapping>(bytes + 2 * moat_bytes);
  std::byte* const start = mapping->open(moat_bytes, bytes);
  region.span = span_of(start, bytes);
  region.mapping = std::move(mapping);
  add(std::move(region));
  return start;
}

void Memory::add(Region region) {
  const std::scoped_lock lock(mutex_);
  const std::uintptr_t begin = region.span.begin;
  region.number = regions_added_++;
  regions_[begin] = std::move(region);
}

bool Memory::remove(Span span) {
  std::vector<Region> removed;
  {
    const std::scoped_lock lock(mutex_);
    forget_repeats();
    for (auto entry = regions_.lower_bound(span.begin);
         entry != regions_.end() && entry->first < span.end; entry = regions_.erase(entry)) {
      removed.push_back(std::move(entry->second));
    }
  }
  // A checker that holds a chunk asks for its region's name, so the lock must be free here.
  for (const Region& region : removed) {
    shadow.forget(region.span);
  }
  return !removed.empty();
}

std::pair<const Region*, const Region*> Memory::neighbours(std::uintptr_t address) const {
  const auto next = regions_.upper_bound(address);
  return {next != regions_.begin() ? &std::prev(next)->second : nullptr,
          next != regions_.end() ? &next->second : nullptr};
}

std::optional<Region> Memory::region_at(const volatile void* pointer) const {
  const std::scoped_lock lock(mutex_);
  const Region* below = neighbours(address_of(pointer)).first;
  return below != nullptr && below->span.holds(address_of(pointer), 1) ? std::optional(*below)
                                                                       : std::nullopt;
}

Reach Memory::reach(std::uintptr_t address) const {
  const std::scoped_lock lock(mutex_);
  const auto [below, above] = neighbours(address);
  if (below != nullptr && below->span.holds(address, 1)) {
    return {below->span, true};
  }
  const auto [segment, is_writable, is_of_thread] = segment_at(address);
  if (!is_writable) {
    return {segment};  // Constants lie among literals, which any code may read.
  }
  Span span = segment;
  if (below != nullptr && segment.holds(below->span.begin, 1)) {
    span.begin = below->span.end + variable_margin_bytes;
  }
  if (above != nullptr && segment.holds(above->span.begin, 1)) {
    span.end = above->span.begin - variable_margin_bytes;
  }
  return {span.holds(address, 1) ? span : Span{}};
}

bool Memory::is_in_margin(std::uintptr_t address) const {
  const std::scoped_lock lock(mutex_);
  const auto [below, above] = neighbours(address);
  return std::ranges::any_of(std::array{below, above}, [&](const Region* region) {
    if (region == nullptr || (!region->mapping && !region->is_variable)) {
      return false;
    }
    const std::size_t margin = region->mapping ? moat_bytes / 2 : variable_margin_bytes / 2;
    return Span{region->span.begin - margin, region->span.end + margin}.holds(address, 1);
  });
}

std::string Memory::describe(std::uintptr_t address) const {
  if (address < moat_bytes / 256) {
    return "through a null pointer";
  }
  const std::scoped_lock lock(mutex_);
  const Region* nearest = nullptr;
  std::size_t least = moat_bytes;
  for (const auto [below, above] = neighbours(address); const Region* region : {below, above}) {
    if (region == nullptr) {
      continue;
    }
    const std::size_t distance = region == above ? region->span.begin - address
                                                 : address - std::min(address, region->span.end);
    // Only an allocation of our own has nothing else near it.
    if (distance < (region->mapping ? least : std::min(least, 256 * variable_margin_bytes))) {
      nearest = region;
      least = distance;
    }
  }
  return nearest != nullptr
             ? describe_place(address, nearest->span, nearest->name)
             : fmt::format("at {:#x}, which is the host's memory, or freed, or far from any buffer",
                           address);
}

bool is_thread_local(std::uintptr_t address) { return segment_at(address).is_thread_local; }

Memory& memory() {
  static auto* const instance = new Memory;  // Never freed: programs free buffers during exit.
  return *instance;
}

}  // namespace assay::lanes
