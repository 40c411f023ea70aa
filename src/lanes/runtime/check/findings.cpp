#include "lanes/runtime/check/findings.hpp"

#include "lanes/protocol.hpp"
#include "lanes/runtime/check/timeline.hpp"
#include "lanes/runtime/launch.hpp"
#include "lanes/runtime/memory.hpp"
#include "lanes/runtime/verification.hpp"

#include <fmt/core.h>

#include <fstream>
#include <set>
#include <utility>

namespace assay::lanes {
namespace {

struct FindingLog {
  std::mutex mutex;
  std::set<std::tuple<FaultKind, SiteNumber, SiteNumber>> known;
  std::string untaken;
};

FindingLog& finding_log() {
  static auto* const instance = new FindingLog;
  return *instance;
}

std::string access_name(const Stamp& stamp) {
  const char* const action = stamp.writes() ? "write" : "read";
  if (stamp.time == in_flight) {
    return fmt::format("asynchronous {}", action);
  }
  if (stamp.manner.is_atomic) {
    return fmt::format("{}atomic {}", stamp.manner.is_block_scoped ? "block-scoped " : "", action);
  }
  return fmt::format("{}{}", stamp.manner.is_volatile ? "volatile " : "", action);
}

}  // namespace

bool is_first_finding(FaultKind kind, SiteNumber one, SiteNumber other) {
  const std::scoped_lock lock(finding_log().mutex);
  return finding_log().known.emplace(kind, std::min(one, other), std::max(one, other)).second;
}

Actor actor_of(const Stamp& stamp) {
  const auto [file, line] = line_of(stamp.site);
  Actor actor{file, line, access_name(stamp)};
  const std::optional<Operation> operation = timeline().operation_of(stamp.serial());
  if (!operation) {
    return actor;
  }
  actor.kernel = operation->name;
  if (operation->grid) {
    actor.block = as_index(index_in(*operation->grid, stamp.serial() - operation->first));
    actor.thread = as_index(index_in(operation->block, stamp.thread_number()));
  }
  return actor;
}

MemoryPlace describe_global(std::uintptr_t address) {
  const std::optional<Region> region = memory().region_at(pointer_to(address));
  if (!region) {
    return {"memory that has been freed"};
  }
  return {fmt::format("byte {} of {}", address - region->span.begin, region->name),
          region->variable};
}

void note_finding(const Finding& finding) {
  static const char* const path = std::getenv(protocol::findings_variable);
  const std::scoped_lock lock(finding_log().mutex);
  if (is_in_harness()) {
    finding_log().untaken += protocol::encode(finding);
  } else if (journal::is_on()) {
    note_race_in_journal(finding);
  } else if (path != nullptr) {
    std::ofstream(path, std::ios::app) << protocol::encode(finding);
  }
}

std::string take_findings() {
  const std::scoped_lock lock(finding_log().mutex);
  finding_log().known.clear();
  return std::exchange(finding_log().untaken, {});
}

}  // namespace assay::lanes
