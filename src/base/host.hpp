// What the operating system says of this machine.
#pragma once

#include <cstdint>
#include <string>

namespace assay::host {

std::string operating_system();
std::string processor_name();
std::string architecture();
std::string machine_name();
std::string user_name();

/// In ISO 8601.
std::string utc_now();

std::uint64_t total_memory_bytes();

/// What can be allocated now, within the control group's limit.
std::uint64_t available_memory_bytes();

}  // namespace assay::host
