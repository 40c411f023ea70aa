#include "base/host.hpp"

#include "base/text.hpp"

#include <fmt/chrono.h>
#include <fmt/core.h>
#include <pwd.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace assay::host {
namespace {

utsname system_name() {
  utsname name{};
  uname(&name);
  return name;
}

}  // namespace

std::string operating_system() {
  const utsname name = system_name();
  return fmt::format("{}, kernel {}",
                     system_file_value("/etc/os-release", "PRETTY_NAME", '=').value_or("Linux"),
                     name.release);
}

std::string processor_name() {
  return system_file_value("/proc/cpuinfo", "model name", ':').value_or(architecture());
}

std::string architecture() { return system_name().machine; }

std::string machine_name() { return system_name().nodename; }

std::string user_name() {
  const passwd* const entry = getpwuid(getuid());
  return entry != nullptr ? entry->pw_name : "";
}

std::string utc_now() {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

std::uint64_t total_memory_bytes() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
}

std::uint64_t available_memory_bytes() {
  const auto kibibytes = system_file_value("/proc/meminfo", "MemAvailable", ':');
  const std::uint64_t available = kibibytes ? std::stoull(*kibibytes) * 1024 : total_memory_bytes();
  std::uint64_t limit = 0;
  // The file holds "max" when there is no limit.
  const bool is_limited = static_cast<bool>(std::ifstream("/sys/fs/cgroup/memory.max") >> limit);
  return is_limited ? std::min(available, limit) : available;
}

}  // namespace assay::host
