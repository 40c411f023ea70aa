#pragma once

#include <cstddef>
#include <vector>

namespace assay::search {

/// The fewest configurations such that each shape has one whose loss is at most `most_loss`. Of
/// equally few, it takes those with the least worst loss. `losses[configuration][shape]` is
/// infinite where one cannot serve, and each shape must have one that can.
///
/// It is exact while there are under a million sets to try, and greedy beyond.
std::vector<std::size_t> fewest_that_cover(const std::vector<std::vector<double>>& losses,
                                           double most_loss);

}  // namespace assay::search
