#pragma once

#include <assay/api/job.hpp>
#include "record/result.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// A run has at most this many shapes of one problem.
constexpr std::size_t max_shapes = 10'000;

/// Whether a command-line word is meant as a size, even a bad one, and not as a name or a flag.
bool looks_like_dims(std::string_view word);

/// Parses sizes (4096, 1e8, 2^20, 1_000) and ranges (256..8192*2, 64..256+64), separated by spaces
/// or by x.
Sweep parse_dims(std::string_view text);

/// Every combination, the last axis varying fastest.
std::vector<Shape> combine(const Sweep& axes);

}  // namespace assay
