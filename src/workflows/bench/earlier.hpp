#pragma once

#include "harness/kernel_file.hpp"

namespace assay {

struct EarlierFile {
  KernelFile file;
  std::string label;
  std::optional<std::string> commit;
};

/// `file` as it was at a git revision, with that revision's headers. The checkout is left alone:
/// the revision is unpacked in the cache. `against` may also name an earlier copy of the file.
EarlierFile earlier_file(const KernelFile& file, const std::string& against);

}  // namespace assay
