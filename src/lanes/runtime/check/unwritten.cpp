#include "lanes/runtime/check/unwritten.hpp"

#include "lanes/runtime/check/findings.hpp"
#include "lanes/runtime/check/results.hpp"

namespace assay::lanes {

std::optional<std::uintptr_t> fill_unwritten(const Chunk& chunk, std::uintptr_t base, Cells cells,
                                             std::uint8_t fill, std::optional<Serial> own_block) {
  std::optional<std::uintptr_t> first;
  for (unsigned byte = cells.begin; byte < cells.end; ++byte) {
    bool is_written = false;
    const auto note = [&](const Stamp& write, unsigned /*byte*/) {
      is_written |= write.thread != 0 && (!own_block || write.serial() == own_block);
    };
    chunk.writes.for_each({byte, byte + 1}, note);
    chunk.atomic_writes.for_each({byte, byte + 1}, note);
    if (!is_written) {
      *static_cast<std::uint8_t*>(pointer_to(base + byte)) = fill;
      first = first.value_or(base + byte);
    }
  }
  return first;
}

void note_unwritten_read(const Stamp& read, MemoryPlace memory, bool is_shared) {
  start_recording_results();
  note_finding({.kind = FaultKind::possible_uninitialised_read,
                .actor = actor_of(read),
                .memory = std::move(memory),
                .advice = is_shared
                              ? "Write every element that is read, with zero past the edge of "
                                "the data. Shared memory starts with whatever was left there."
                              : "Clear the buffer with cudaMemset or hipMemset, or write all of "
                                "it first. An allocation does not start as zero."});
}

}  // namespace assay::lanes
