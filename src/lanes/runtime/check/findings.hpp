// Describes what the checks find, and passes it on to Assay.
#pragma once

#include "lanes/fault.hpp"
#include "lanes/runtime/check/stamp.hpp"

namespace assay::lanes {

/// True only the first time for a kind at a pair of sites, in either order.
bool is_first_finding(FaultKind kind, SiteNumber one, SiteNumber other);

/// For an access by an operation that the host has not waited for.
Actor actor_of(const Stamp& stamp);

MemoryPlace describe_global(std::uintptr_t address);

void note_finding(const Finding& finding);

/// For the harness: all since the last call, encoded.
std::string take_findings();

}  // namespace assay::lanes
