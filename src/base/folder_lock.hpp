#pragma once

#include "base/descriptor.hpp"
#include "base/files.hpp"

namespace assay {

/// Keeps other runs out of a folder while it lives. The kernel drops the lock if Assay is killed.
class FolderLock {
 public:
  /// Throws if another run has the folder. On a file system without locks it protects nothing.
  explicit FolderLock(const fs::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  fs::path path_;
  Descriptor file_;
};

}  // namespace assay
