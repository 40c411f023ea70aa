#include "lanes/runtime/check/settings.hpp"

#include "journal/protocol.hpp"
#include "lanes/protocol.hpp"
#include "lanes/runtime/check/findings.hpp"
#include "lanes/runtime/check/shadow.hpp"

#include <fmt/core.h>

namespace assay::lanes {
namespace {

std::size_t number_in_variable(const char* name, std::size_t otherwise) {
  const char* const text = std::getenv(name);
  return text != nullptr ? std::strtoull(text, nullptr, 10) : otherwise;
}

CheckSettings* read_check_settings() {
  auto* const settings = new CheckSettings{
      .limit_bytes = number_in_variable(protocol::limit_variable, protocol::usual_limit_mib) << 20U,
      .fill = static_cast<std::uint8_t>(
          number_in_variable(protocol::fill_variable, protocol::usual_fill)),
      .uses_one_core = std::getenv(protocol::one_core_variable) != nullptr,
      .finds_unwritten_reads = !journal::is_on()};
  if (const char* const place = std::getenv(protocol::fill_place_variable)) {
    settings->fill_place = place;
  }
  are_checks_on = settings->limit_bytes > 0;
  return settings;
}

// The library is loaded before any of the program's code runs.
CheckSettings* const settings_of_process = read_check_settings();

}  // namespace

CheckSettings& check_settings() { return *settings_of_process; }

void enforce_check_limit(SiteNumber site) {
  if (shadow.bytes() <= check_settings().limit_bytes || !are_checks_on.exchange(false)) {
    return;
  }
  const auto [file, line] = line_of(site);
  note_finding({.kind = FaultKind::check_limit,
                .actor = {file, line},
                .advice = fmt::format("the checks for races and unwritten reads reached their "
                                      "limit of {} MiB here, and stopped; use a smaller input",
                                      check_settings().limit_bytes >> 20U)});
}

std::uint8_t fill_at(SiteNumber site) {
  const CheckSettings& settings = check_settings();
  if (!settings.fill_place) {
    return settings.fill;
  }
  const auto [file, line] = line_of(site);
  return Actor{file, line}.place() == settings.fill_place ? settings.fill : protocol::usual_fill;
}

}  // namespace assay::lanes
