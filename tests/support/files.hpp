#pragma once

#include "base/error.hpp"
#include "base/files.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <string>

namespace assay::test {

/// A folder that is removed, with its contents, at the end of the test.
class TempFolder {
 public:
  TempFolder() {
    std::string name = fs::temp_directory_path() / "assay-test-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
      throw std::runtime_error("mkdtemp: " + errno_text());
    }
    path_ = fs::canonical(name);
  }
  TempFolder(const TempFolder&) = delete;
  TempFolder& operator=(const TempFolder&) = delete;
  ~TempFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const fs::path& path() const { return path_; }

  // NOLINTNEXTLINE(modernize-use-nodiscard): callers often know the path already.
  fs::path write(const fs::path& name, std::string_view contents) const {
    fs::path file = path_ / name;
    fs::create_directories(file.parent_path());
    write_file_atomically(file, contents);
    return file;
  }

 private:
  fs::path path_;
};

inline std::string source_path(std::string_view relative) {
  return fs::path(ASSAY_SOURCE_DIR) / relative;
}

/// Matches a callable that throws an Error whose message contains `text`.
inline auto refuses_with(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

}  // namespace assay::test
