#pragma once

#include "record/result.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace assay {

/// A run has at most this many shapes of one problem.
constexpr std::size_t max_shapes = 10'000;

/// The values that each word of one --dims stands for.
using DimsArgument = std::vector<std::vector<std::size_t>>;

/// Whether a command-line word is meant as a size, even a bad one, and not as a name or a flag.
bool looks_like_dims(std::string_view word);

/// Parses sizes (4096, 1e8, 2^20, 1_000) and ranges (256..8192*2, 64..256+64), separated by spaces
/// or by x.
DimsArgument parse_dims(std::string_view text);

/// Every combination, the last axis varying fastest.
std::vector<Shape> combine(const DimsArgument& axes);

}  // namespace assay
