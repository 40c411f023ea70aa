// Smaller shapes of a problem, for checks that would be costly at its own.
#pragma once

#include "harness/problem/declaration.hpp"

namespace assay {

struct SizeLimit {
  double elements = 0;  ///< Of all inputs and outputs.
  double operations = 0;
};

/// About half of a size. Its odd factor shrinks first, so 768 becomes 256 and 1001 becomes 501: a
/// multiple of a tile stays one, and a size with a remainder keeps one.
std::size_t halved(std::size_t size);

/// A shape within the limit if the problem takes one, and else as near as it allows. The first dims
/// shrink first, since the last is usually the length of a row, which picks a kernel's path.
Shape affordable_shape(const Declaration& declaration, const std::vector<Body>& bodies,
                       const DeviceInfo& device, SizeLimit limit);

}  // namespace assay
