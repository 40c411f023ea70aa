#pragma once

#include <cstdint>
#include <string>
#include <utility>

namespace assay::port {

/// What a port is for.
struct Platform {
  std::string architecture = "gfx942";
  std::pair<int, int> rocm{7, 0};

  [[nodiscard]] bool has_wave_64() const { return architecture.starts_with("gfx9"); }

  [[nodiscard]] std::int64_t shared_bytes() const {
    return architecture.starts_with("gfx95") ? 160 << 10 : 64 << 10;
  }

  [[nodiscard]] bool has_textures() const {
    return !architecture.starts_with("gfx94") && !architecture.starts_with("gfx95");
  }

  /// From 6.2 to 6.4 they are there only behind a macro.
  [[nodiscard]] bool has_sync_builtins() const { return rocm.first >= 7; }
};

}  // namespace assay::port
