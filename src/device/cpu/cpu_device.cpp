#include "device/cpu/cpu_device.hpp"

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/host.hpp"
#include "base/parallel.hpp"
#include "base/stopwatch.hpp"
#include "base/units.hpp"
#include "device/cpu/cache.hpp"
#include "device/digest.hpp"

#include <sys/mman.h>

#include <cstring>
#include <thread>

namespace assay {
namespace {

constexpr std::size_t grain = 1 << 17;

// Unmapped space around each allocation stops a stray write in the variant that made it.
constexpr std::size_t moat_bytes = 64 << 20;

/// The shortest interval that two readings of the clock can show.
double measure_clock_step_ns() {
  double least = DBL_MAX;
  for (int trial = 0; trial < 100; ++trial) {
    const Stopwatch watch;
    double elapsed = 0;
    while (elapsed == 0) {
      elapsed = watch.elapsed_ns();
    }
    least = std::min(least, elapsed);
  }
  return least;
}

template <class Accumulator, class Add>
Accumulator fold(std::size_t count, const Add& add) {
  const auto fold_piece = [&](std::size_t begin, std::size_t end) {
    Accumulator piece;
    for (std::size_t index = begin; index < end; ++index) {
      add(piece, index);
    }
    return piece;
  };
  Accumulator total;
  for (const Accumulator& piece : split_over_cores(count, grain, fold_piece)) {
    total.merge(piece);
  }
  return total;
}

template <class Work>
void for_each_index(std::size_t count, const Work& work) {
  parallel_for(count, grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      work(index);
    }
  });
}

template <class Source>
void write_all(const Array& array, const Source& source) {
  visit_wide_type(array.type, [&]<class Wide>(Wide) {
    for_each_index(array.holders(),
                   [&](std::size_t number) { array.write_holder<Wide>(number, source); });
  });
}

}  // namespace

CpuDevice::CpuDevice()
    : info_{.id = "cpu",
            .kind = DeviceKind::cpu,
            .name = host::processor_name(),
            .architecture = host::architecture(),
            .multiprocessors = static_cast<int>(std::thread::hardware_concurrency()),
            .memory_bytes = host::total_memory_bytes(),
            .cache_bytes = last_level_cache_bytes()},
      resolution_ns_(measure_clock_step_ns()) {}

std::uint64_t CpuDevice::free_bytes() { return host::available_memory_bytes(); }

Allocation CpuDevice::allocate(std::size_t bytes) {
  const std::size_t mapped = bytes + 2 * moat_bytes;
  void* start = mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start != MAP_FAILED) {
    Allocation memory(static_cast<std::byte*>(start) + moat_bytes,
                      [=](std::byte*) { munmap(start, mapped); });
    if (mprotect(memory.get(), bytes, PROT_READ | PROT_WRITE) == 0) {
      return memory;
    }
  }
  throw bad_input("cannot allocate {}: {}; use a smaller shape",
                  format_bytes(static_cast<double>(bytes)), errno_text());
}

void CpuDevice::copy(Region to, const void* from) { std::memcpy(to.data, from, to.bytes); }

void CpuDevice::set(Region region, std::uint8_t byte) {
  std::memset(region.data, byte, region.bytes);
}

void CpuDevice::generate(Array array, const Generator& generator) { write_all(array, generator); }

void CpuDevice::nudge(Array array, const Nudge& nudge) { write_all(array, nudge); }

void CpuDevice::forge(Array array, const Forgery& forgery) { write_all(array, forgery); }

std::vector<std::uint64_t> CpuDevice::digest(std::span<const Region> regions) {
  std::vector<std::uint64_t> digests;
  for (const Region& region : regions) {
    const DigestWords words(region);
    std::uint64_t sum = words.odd_bytes_term();
    for (std::size_t index = 0; index < words.words(); ++index) {
      sum += words.word_term(index);
    }
    digests.push_back(sum);
  }
  return digests;
}

void CpuDevice::widen(Array array, void* wide) {
  visit_type(array.type, [&]<class T>(T) {
    for (std::size_t index = 0; index < array.size; ++index) {
      static_cast<detail::Wide<T>*>(wide)[index] = array.load<T>(index);
    }
  });
}

Profile CpuDevice::profile(Array expected, double unit) {
  return visit_wide_type(expected.type, [&]<class Wide>(Wide) {
    const auto* values = static_cast<const Wide*>(expected.data);
    return fold<Profile>(expected.size, [=](Profile& profile, std::size_t index) {
      profile.add(static_cast<double>(values[index]), unit);
    });
  });
}

Comparison CpuDevice::compare(Array array, const void* expected, const Bound& bound) {
  return visit_wide_type(array.type, [&]<class Wide>(Wide) {
    const auto* wanted = static_cast<const Wide*>(expected);
    return fold<Comparison>(array.size, [=](Comparison& comparison, std::size_t index) {
      comparison.add(array, index, wanted[index], bound);
    });
  });
}

void CpuDevice::add_movement(Array expected, const Movement& movement) {
  visit_wide_type(expected.type, [&]<class Wide>(Wide) {
    for (std::size_t index = 0; index < expected.size; ++index) {
      movement.add(static_cast<const Wide*>(expected.data), index);
    }
  });
}

void CpuDevice::pool(const Pooling& pooling) {
  for (std::size_t run = 0; run < pooling.runs(); ++run) {
    pooling.pool(run);
  }
}

void CpuDevice::evict(std::span<const Region> regions) {
  for (const Region& region : regions) {
    flush_from_caches(region);
  }
}

Timing CpuDevice::time(Timer /*timer*/, const Launch& launch) {
  const Stopwatch watch;
  launch();
  return {.ns = watch.elapsed_ns()};
}

}  // namespace assay
