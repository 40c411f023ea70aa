#pragma once

#include "port/source/project.hpp"

namespace assay::port {

/// One folder of the output, as it is on disk now.
struct Version {
  Version(const fs::path& its_folder, const Project& project, bool is_in_hip = true);

  /// Of all that a compiler reads for it, wherever the folder lies. Records hold these hashes.
  [[nodiscard]] std::string sha256_of(const Program& program) const;
  [[nodiscard]] std::string sha256_of(const Unit& unit) const;

  fs::path folder;
  Sources sources;
  bool is_hip;
};

}  // namespace assay::port
