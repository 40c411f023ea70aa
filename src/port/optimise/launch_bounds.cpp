// Tells the compiler the block size that every launch has, so that it can give each thread more
// registers.
//
//   __global__ void f()   becomes   __global__ void __launch_bounds__(256) f()
#include "port/optimise/rules.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace assay::port {
namespace {

std::size_t offset_of_kernel_name(const Site& site) {
  const Node& function = site.kernel.root();
  std::size_t index = site.source.token_at(function.begin);
  while (index < site.source.size() && !site.source[index].is(function.name)) {
    ++index;
  }
  return site.source.offset_of(index);
}

}  // namespace

void add_launch_bounds(const Site& site, Tunings& tunings) {
  constexpr std::int64_t longest_legal_side = 1024;
  const auto block = site.constant_block();
  if (!block || std::ranges::max(*block) > longest_legal_side || site.has_launch_bounds()) {
    return;
  }
  const auto [x, y, z] = *block;
  const std::string bounds = fmt::format("__launch_bounds__({})", x * y * z);
  tunings.push_back({.kind = TuningKind::launch_bounds,
                     .description = bounds,
                     .slot = launch_slot,
                     .edits = {site.source.insert(offset_of_kernel_name(site), bounds + " ")}});
}

}  // namespace assay::port
