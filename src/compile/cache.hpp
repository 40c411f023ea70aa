// Where objects and modules are kept between runs. Runs may share it, and anything in it may have
// been damaged by a full disk, a crash or a cleaner.
#pragma once

#include "base/command_line.hpp"
#include "base/descriptor.hpp"
#include "base/files.hpp"

#include <map>
#include <optional>
#include <string>

namespace assay::compile {

using HashesByPath = std::map<std::string, std::string>;

/// What is known of a file in the cache.
struct CacheEntry {
  std::string output;   ///< What the tool that made it printed.
  HashesByPath inputs;  ///< The files that it was made from.
};

/// The place of one file in the cache.
class CacheSlot {
 public:
  /// `key` is all that decides the file, but for the contents of its entry's inputs.
  CacheSlot(const fs::path& cache, const Command& key, const std::string& file_name);

  [[nodiscard]] const fs::path& file() const { return file_; }

  /// Nothing unless the file and all its inputs are as they were when it was stored. It needs no
  /// lock.
  [[nodiscard]] std::optional<CacheEntry> find() const;

  /// Waits for any other run that is filling the slot, and keeps others out while the result lives.
  [[nodiscard]] Descriptor lock() const;

  /// Replaces the file in one step. With no entry, it serves this run but is not found by the next.
  void store(std::string_view contents, const std::optional<CacheEntry>& entry) const;

 private:
  fs::path folder_;
  fs::path file_;
  fs::path manifest_;
};

}  // namespace assay::compile
