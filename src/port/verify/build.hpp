// Compiles and links one version of a program, for a GPU or for the lane model.
#pragma once

#include "base/error.hpp"
#include "port/source/platform.hpp"
#include "port/source/project.hpp"
#include "record/resources.hpp"

namespace assay::port {

/// One folder of the output, as it is on disk now.
struct Version {
  Version(const fs::path& its_folder, const Project& project, bool is_in_hip = true);

  /// Of all that a compiler reads for it.
  [[nodiscard]] std::string sha256_of(const Program& program) const;

  fs::path folder;
  Sources sources;
  bool is_hip;
};

struct CompileError {
  std::string file;  ///< Empty for the linker's, or the toolchain's own.
  unsigned line = 0;
  std::string text;
};

struct Build {
  bool is_built = false;
  std::string log;  ///< The commands, and what they printed.
  std::vector<CompileError> errors;
  std::vector<KernelResources> kernels;

  /// What this machine lacks, if that is why it failed.
  std::optional<std::string> lack;

  /// The lack, or the first error with its place.
  [[nodiscard]] std::string failure() const;
};

/// The programs keep a journal when they are asked to. A program with no main function becomes a
/// shared library.
Build build_for_amd(const Version& version, const Program& program, const Platform& target,
                    const fs::path& output);
Build build_for_nvidia(const Version& version, const Program& program,
                       const std::string& architecture, const fs::path& output);
Build build_for_lanes(const Version& version, const Program& program, int wave_size,
                      const fs::path& output);

struct AmdToolchain {
  std::string compiler;
  std::pair<int, int> hip_version;
};

/// Throws, with the way to get one, if there is none.
const AmdToolchain& amd_toolchain();

}  // namespace assay::port
