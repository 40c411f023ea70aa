#pragma once

#include "analysis/trace/recording.hpp"

namespace assay::trace {

/// Writes the timeline in the Chrome trace format, which Perfetto opens, with an arrow from each
/// host call to its work. Times count from the first event.
void export_for_perfetto(const Recording& recording, const fs::path& file);

}  // namespace assay::trace
