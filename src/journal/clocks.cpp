// Programs print times and seed generators with them. Under verification each reading is a fixed
// step later than the last, so that two runs can be compared.
#include "journal/protocol.hpp"

#include <sys/time.h>

#include <atomic>
#include <cstdint>
#include <ctime>

namespace {

constexpr std::int64_t ns_per_second = 1'000'000'000;

// Coarse, so that a loop which runs for so many seconds ends after a few turns.
constexpr std::int64_t step_ns = ns_per_second / 8;
constexpr std::int64_t start_ns = 1'000'000'000 * ns_per_second;

std::int64_t next_reading_ns() {
  static std::atomic<std::int64_t> readings = 0;
  return start_ns + step_ns * ++readings;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the linker's names.
extern "C" {

std::time_t __real_time(std::time_t* seconds);
std::clock_t __real_clock();
int __real_gettimeofday(timeval* now, void* zone);
int __real_clock_gettime(clockid_t clock, timespec* now);

std::time_t __wrap_time(std::time_t* seconds) {
  if (!assay::journal::is_on()) {
    return __real_time(seconds);
  }
  const std::time_t now = next_reading_ns() / ns_per_second;
  return seconds != nullptr ? *seconds = now : now;
}

std::clock_t __wrap_clock() {
  return assay::journal::is_on() ? (next_reading_ns() - start_ns) / (ns_per_second / CLOCKS_PER_SEC)
                                 : __real_clock();
}

int __wrap_gettimeofday(timeval* now, void* zone) {
  if (!assay::journal::is_on() || now == nullptr) {
    return __real_gettimeofday(now, zone);
  }
  const std::int64_t now_ns = next_reading_ns();
  *now = {now_ns / ns_per_second, now_ns % ns_per_second / 1000};
  return 0;
}

int __wrap_clock_gettime(clockid_t clock, timespec* now) {
  if (!assay::journal::is_on()) {
    return __real_clock_gettime(clock, now);
  }
  const std::int64_t now_ns = next_reading_ns();
  *now = {now_ns / ns_per_second, now_ns % ns_per_second};
  return 0;
}

// std::chrono's steady_clock::now and system_clock::now.
std::int64_t __real__ZNSt6chrono3_V212steady_clock3nowEv();
std::int64_t __real__ZNSt6chrono3_V212system_clock3nowEv();

std::int64_t __wrap__ZNSt6chrono3_V212steady_clock3nowEv() {
  return assay::journal::is_on() ? next_reading_ns()
                                 : __real__ZNSt6chrono3_V212steady_clock3nowEv();
}

std::int64_t __wrap__ZNSt6chrono3_V212system_clock3nowEv() {
  return assay::journal::is_on() ? next_reading_ns()
                                 : __real__ZNSt6chrono3_V212system_clock3nowEv();
}
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
