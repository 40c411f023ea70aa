// What the harness calls, which owns the buffers of a benchmark and judges its launches.
#include "lanes/runtime/check/findings.hpp"
#include "lanes/runtime/check/settings.hpp"
#include "lanes/runtime/check/shadow.hpp"
#include "lanes/runtime/check/timeline.hpp"

namespace assay::lanes {

#pragma GCC visibility push(default)
extern "C" {

void assay_lanes_allow(const void* start, std::size_t bytes, const char* name) {
  memory().add({span_of(start, bytes), name});
}

void assay_lanes_forbid(const void* start, std::size_t bytes) {
  memory().remove(span_of(start, bytes));
}

void assay_lanes_synchronize() { timeline().wait_for_device(); }
void assay_lanes_set_fill(std::uint8_t byte) { check_settings().fill = byte; }

/// Checks that stopped at their limit start again for the next launch, which then stops too.
void assay_lanes_take_findings(std::string* encoded) {
  *encoded = take_findings();
  are_checks_on = check_settings().limit_bytes > 0;
}
}
#pragma GCC visibility pop

}  // namespace assay::lanes
