#include "base/cache_entry.hpp"

#include "base/error.hpp"

namespace assay {
namespace {

fs::path seal_of(const fs::path& file) { return file.string() + ".sha256"; }

}  // namespace

void seal(const fs::path& file) { write_file_atomically(seal_of(file), sha256(read_file(file))); }

bool is_sealed(const fs::path& file) {
  try {
    return read_file(seal_of(file)) == sha256(read_file(file));
  } catch (const Error&) {
    return false;
  }
}

}  // namespace assay
