#include "evidence/sources.hpp"

#include "base/build_info.hpp"
#include "record/measured.hpp"

namespace assay::evidence {

std::vector<FileHash> files_of(const Source& source) {
  if (source.path == built_in_path) {
    return {};
  }
  std::vector<FileHash> files{{source.path, source.sha256}};
  files.insert(files.end(), source.headers.begin(), source.headers.end());
  return files;
}

std::optional<std::string> change_of(const FileHash& file) {
  if (std::error_code ignored; !fs::is_regular_file(file.path, ignored)) {
    return file.path + " is not there any more";
  }
  return sha256(read_file(file.path)) == file.sha256
             ? std::nullopt
             : std::optional(file.path + " has changed since it was measured");
}

std::vector<std::string> changed_sources(const StoredRecord& record) {
  std::vector<std::string> changes;
  for (const Source& source : sources_of(record)) {
    if (source.path == built_in_path && source.sha256 != build_info::kernels_sha256) {
      changes.emplace_back("the built-in kernels have changed since they were measured");
    }
    for (const FileHash& file : source.revision ? std::vector<FileHash>() : files_of(source)) {
      if (auto change = change_of(file)) {
        changes.push_back(std::move(*change));
      }
    }
  }
  return changes;
}

}  // namespace assay::evidence
