// The tuning rules, one in each file. A rule looks for its pattern in a kernel, and adds a tuning
// only where the kernel's results stay the same.
#pragma once

#include "port/optimise/site.hpp"
#include "port/optimise/tunings.hpp"

namespace assay::port {

/// The slot of every tuning that changes the launch configuration or relies on it.
constexpr const char* launch_slot = "launch";

using Tunings = std::vector<Tuning>;

void add_lds_padding(const Site& site, Tunings& tunings);
void add_wave_reduction(const Site& site, Tunings& tunings);
void add_unrolling(const Site& site, Tunings& tunings);

// These rules must see every launch, so `site.launches` must not be empty.
void add_block_sizes(const Site& site, Tunings& tunings);
void add_vector_loads(const Site& site, Tunings& tunings);
void add_restrict(const Site& site, Tunings& tunings);
void add_launch_bounds(const Site& site, Tunings& tunings);

}  // namespace assay::port
