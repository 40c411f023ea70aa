#pragma once

#include "base/files.hpp"
#include "base/folder_lock.hpp"
#include "base/stopwatch.hpp"

#include <functional>
#include <optional>
#include <string>

namespace assay {

/// The record.json of one run, kept current as the run goes.
class RecordFile {
 public:
  /// With no folder, makes a new one under ./assay-runs. An earlier record in the folder is kept
  /// as record.1.json, record.2.json and so on. Throws if another run is using the folder.
  explicit RecordFile(const std::optional<fs::path>& folder);

  [[nodiscard]] const fs::path& path() const { return path_; }

  void save(const std::string& document);

  /// Saves unless that would take more than a tenth of the time, as it would late in a long sweep.
  void checkpoint(const std::function<std::string()>& document);

 private:
  fs::path path_;
  FolderLock lock_;
  bool has_saved_ = false;
  Stopwatch since_save_;
  double last_save_seconds_ = 0;
};

}  // namespace assay
