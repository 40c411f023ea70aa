#pragma once

#include "harness/problem/declaration.hpp"

#include <vector>

namespace assay {

/// Bytes on each side of a buffer that no variant may change.
constexpr std::size_t guard_bytes = 1 << 16;

/// For each buffer, whether running `rows` needs it. Scratch that an ASSAY_EXTEND declares is
/// needed only by that body's variants.
std::vector<bool> needed_buffers(const Declaration& declaration, const std::vector<Result>& rows);

struct Footprint {
  double device_bytes = 0;
  double host_bytes = 0;

  /// On the device, while a Python reference runs. It is taken once, however many rigs there are.
  double reference_bytes = 0;
};

/// The memory that checking and timing take, with these buffers.
Footprint footprint_of(const Declaration& declaration, const std::vector<bool>& needed);

}  // namespace assay
