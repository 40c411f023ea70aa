#pragma once

#include "device/elements.hpp"

namespace assay {

/// Zero if the system does not say.
std::uint64_t last_level_cache_bytes();

/// Writes back and drops the region's lines in every core's caches.
void flush_from_caches(Region region);

}  // namespace assay
