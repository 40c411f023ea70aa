// What reaches the host once a kernel has read unwritten memory. Assay runs the program again with
// other fill values, and compares these bytes to learn whether the read matters.
#pragma once

#include "lanes/runtime/memory.hpp"

#include <string_view>
#include <vector>

namespace assay::lanes {

void start_recording_results();
void record_result(std::string_view bytes);

/// Those of the spans that the host can read directly.
void record_results_of_launch(const std::vector<Span>& touched);

}  // namespace assay::lanes
