#include "base/folder_lock.hpp"

#include "base/error.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace assay {
namespace {

bool is_still_at(const Descriptor& file, const fs::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.get(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

// A file and not the folder itself, which NFS cannot lock.
FolderLock::FolderLock(const fs::path& folder) : path_(fs::absolute(folder) / ".assay-lock") {
  // A run that ends removes the file, so the one that was locked may no longer be the folder's.
  while (!file_ || !is_still_at(file_, path_)) {
    file_ = Descriptor(open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
    if (!file_) {
      throw missing("cannot write in {}: {}; name another folder with --out", folder.string(),
                    errno_text());
    }
    if (flock(file_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      throw bad_input("another run is using {}; wait for it, or name another folder with --out",
                      folder.string());
    }
  }
}

FolderLock::~FolderLock() { unlink(path_.c_str()); }

}  // namespace assay
