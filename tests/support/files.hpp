#pragma once

#include "base/error.hpp"
#include "base/files.hpp"

#include <gmock/gmock.h>

#include <string>

namespace assay::test {

class TempFolder : public TemporaryFolder {
 public:
  // NOLINTNEXTLINE(modernize-use-nodiscard): callers often know the path already.
  fs::path write(const fs::path& name, std::string_view contents) const {
    fs::path file = path() / name;
    fs::create_directories(file.parent_path());
    write_file_atomically(file, contents);
    return file;
  }
};

inline std::string source_path(std::string_view relative) {
  return fs::path(ASSAY_SOURCE_DIR) / relative;
}

/// Matches a callable that throws an Error whose message contains `text`.
inline auto refuses_with(const std::string& text) {
  return testing::ThrowsMessage<Error>(testing::HasSubstr(text));
}

}  // namespace assay::test
