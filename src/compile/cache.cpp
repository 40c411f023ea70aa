#include "compile/cache.hpp"

#include "base/interrupt.hpp"
#include "base/json.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <thread>

namespace assay::compile {

CacheSlot::CacheSlot(const fs::path& cache, const Command& key, const std::string& file_name)
    : folder_(cache / "compiled" / sha256(shell_text(key)).substr(0, 32)),
      file_(folder_ / file_name),
      manifest_(folder_ / "manifest.json") {}

std::optional<CacheEntry> CacheSlot::find() const {
  try {
    const Json manifest = json_from_text(read_file(manifest_));
    CacheEntry entry;
    std::string file_hash;
    read_field(manifest, "sha256", file_hash);
    read_field(manifest, "output", entry.output);
    read_field(manifest, "inputs", entry.inputs);
    for (const auto& [path, hash] : entry.inputs) {
      if (sha256(read_file(path)) != hash) {
        return std::nullopt;
      }
    }
    return sha256(read_file(file_)) == file_hash ? std::optional(entry) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;  // There is no entry, it is damaged, or one of its inputs is gone.
  }
}

Descriptor CacheSlot::lock() const {
  make_folder(folder_, "set ASSAY_CACHE to another");
  Descriptor held(open((folder_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!held) {
    throw missing("cannot write in {}: {}; set ASSAY_CACHE to another folder", folder_.string(),
                  errno_text());
  }
  while (flock(held.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return held;
}

// The manifest holds the file's hash, so an end between the two writes only costs a compilation.
void CacheSlot::store(std::string_view contents, const std::optional<CacheEntry>& entry) const {
  write_file_atomically(file_, contents);
  if (entry) {
    Json manifest;
    write_field(manifest, "sha256", sha256(contents));
    write_field(manifest, "output", entry->output);
    write_field(manifest, "inputs", entry->inputs);
    write_file_atomically(manifest_, to_text(manifest));
  }
}

}  // namespace assay::compile
