#include "lanes/runtime/check/results.hpp"

#include "lanes/protocol.hpp"
#include "lanes/runtime/check/shadow.hpp"

#include <fstream>

namespace assay::lanes {
namespace {

std::atomic<bool> is_recording_results = false;

}  // namespace

void start_recording_results() {
  is_recording_results = std::getenv(protocol::results_variable) != nullptr;
}

void record_result(std::string_view bytes) {
  if (!is_recording_results) {
    return;
  }
  static const char* const wanted = std::getenv(protocol::result_bytes_variable);
  static std::size_t room =
      wanted != nullptr ? std::strtoull(wanted, nullptr, 10) : protocol::max_result_bytes;
  static auto& file = *new std::ofstream(std::getenv(protocol::results_variable), std::ios::app);
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  bytes = bytes.substr(0, room);
  room -= bytes.size();
  file << bytes << std::flush;
  // A repeated run goes no further than it must, so that it does not overwrite the first's files.
  if (room == 0 && wanted != nullptr) {
    std::_Exit(0);
  }
}

void record_results_of_launch(const std::vector<Span>& touched) {
  static const bool wants_device_memory = std::getenv(protocol::device_results_variable) != nullptr;
  if (!is_recording_results) {
    return;
  }
  // Addresses differ from run to run, so they cannot give the order.
  std::map<std::size_t, Span> by_age;
  for (const Span span : touched) {
    const std::optional<Region> region = memory().region_at(pointer_to(span.begin));
    if (region && (wants_device_memory || !shadow.is_device_allocation(span.begin))) {
      by_age[region->number] = span;
    }
  }
  for (const auto& [number, span] : by_age) {
    record_result({static_cast<const char*>(pointer_to(span.begin)), span.bytes()});
  }
}

}  // namespace assay::lanes
