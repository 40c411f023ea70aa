#pragma once

#include "harness/kernel_file.hpp"

namespace assay {

/// Where a file's earlier self lies.
struct EarlierPath {
  fs::path path;
  std::string label;
  std::optional<std::string> commit;
  fs::path checkout;  ///< With a commit: the top of the present files.
  fs::path tree;      ///< With a commit: the top of the earlier files.
};

/// `against` is a git revision or an earlier file.
EarlierPath earlier_path(const fs::path& file, const std::string& against);

struct EarlierFile {
  KernelFile file;
  std::string label;
  std::optional<std::string> commit;
};

/// `file` as it was at a git revision, with that revision's headers. The checkout is left alone:
/// the revision is unpacked in the cache. `against` may also name an earlier copy of the file.
EarlierFile earlier_file(const KernelFile& file, const std::string& against);

}  // namespace assay
