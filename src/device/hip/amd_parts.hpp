// What HIP does not report about AMD's GPUs, or reports in other terms.
#pragma once

#include "record/environment.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace assay::gpu {

/// Turns HIP's description of an AMD GPU into Assay's.
inline void correct_for_amd(DeviceInfo& info, bool counts_workgroup_processors) {
  info.architecture =
      info.architecture.substr(0, info.architecture.find(':'));  // ":xnack-" and so on.

  // HIP gives one die's L2 and nothing of the Infinity Cache behind it. These are the largest of
  // each family, in MiB: too much only lengthens a flush, and too little would spoil it.
  constexpr std::array<std::pair<std::string_view, std::uint64_t>, 6> infinity_caches{
      {{"gfx90", 0}, {"gfx101", 0}, {"gfx103", 128}, {"gfx11", 96}, {"gfx120", 64}, {"gfx", 256}}};
  const auto* const family = std::ranges::find_if(infinity_caches, [&](const auto& entry) {
    return info.architecture.starts_with(entry.first);
  });
  if (family != infinity_caches.end()) {
    info.cache_bytes = std::max(info.cache_bytes, family->second << 20U);
  }

  // On RDNA, a multiprocessor of HIP's is a pair of compute units.
  if (info.wave_size == 32 && counts_workgroup_processors) {
    info.multiprocessors *= 2;
  }
}

}  // namespace assay::gpu
