#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace assay::port {

/// The AMD GPU and the ROCm release that a port must run on.
struct Platform {
  std::string architecture = "gfx942";
  std::pair<int, int> rocm{7, 0};  ///< Major and minor version.

  [[nodiscard]] bool has_wave_64() const { return architecture.starts_with("gfx9"); }

  /// The most shared memory (LDS) that a block may use.
  [[nodiscard]] std::int64_t shared_bytes() const {
    return architecture.starts_with("gfx95") ? 160 << 10 : 64 << 10;
  }

  /// CDNA 3 and CDNA 4 have no texture instructions.
  [[nodiscard]] bool has_textures() const {
    return !architecture.starts_with("gfx94") && !architecture.starts_with("gfx95");
  }

  /// Whether HIP declares __shfl_sync and its like. ROCm 6.2 to 6.4 has them only behind a macro.
  [[nodiscard]] bool has_sync_builtins() const { return rocm.first >= 7; }
};

}  // namespace assay::port
