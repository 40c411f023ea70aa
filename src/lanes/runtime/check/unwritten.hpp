#pragma once

#include "lanes/fault.hpp"
#include "lanes/runtime/check/shadow.hpp"

namespace assay::lanes {

/// Gives the fill value to each byte among the cells that nothing has written, and returns the
/// first one's address. They stay unwritten. In shared memory, only the writes of `own_block`
/// count.
std::optional<std::uintptr_t> fill_unwritten(const Chunk& chunk, std::uintptr_t base, Cells cells,
                                             std::uint8_t fill,
                                             std::optional<Serial> own_block = std::nullopt);

void note_unwritten_read(const Stamp& read, MemoryPlace memory, bool is_shared);

}  // namespace assay::lanes
