#pragma once

#include "analysis/trace/recording.hpp"

#include <span>

namespace assay::diagnose {

struct SteadyState {
  trace::Interval span;
  std::int64_t iterations = 0;
  std::uint32_t marker = 0;  ///< The name of the kernel with which each iteration starts.
};

/// A kernel that runs once in each iteration marks them off, so they need not be quite alike. Slow
/// ones at either end are left out. `launches` are those of one GPU, in order.
std::optional<SteadyState> find_steady_state(std::span<const trace::Event* const> launches);

}  // namespace assay::diagnose
