#include "evidence/redact/formats.hpp"

#include "base/error.hpp"
#include "base/input.hpp"
#include "evidence/archive.hpp"

#include <re2/re2.h>

namespace assay::evidence {
namespace {

constexpr std::size_t max_redacted_bytes = std::size_t{2} << 30U;

std::string redacted_text(std::string_view text, Redactor& redactor) {
  static const RE2 json_opening(R"(^\s*(\{\s*["}]|\[\s*[{\["]))", RE2::Latin1);
  if (!is_text(text)) {
    throw bad_input("it is neither text nor SQLite; export it as CSV, JSON or SQLite first");
  }
  return RE2::PartialMatch({text.data(), text.size()}, json_opening) ? redacted_json(text, redactor)
                                                                     : redacted_log(text, redactor);
}

}  // namespace

bool is_text(std::string_view bytes) { return bytes.find('\0') == std::string_view::npos; }

std::string redacted_file(const fs::path& file, Redactor& redactor) {
  if (fs::file_size(file) > max_redacted_bytes) {
    throw bad_input("it is larger than the limit of 2 GiB");
  }
  const std::string bytes = read_file(file);
  if (bytes.starts_with("SQLite format 3")) {
    return redacted_database(file, redactor);
  }
  if (!bytes.starts_with("\x1f\x8b")) {
    const std::size_t mark = bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0;
    return bytes.substr(0, mark) + redacted_text(std::string_view(bytes).substr(mark), redactor);
  }
  Input input(file);
  while (input.read_more()) {
    if (input.pending().size() > max_redacted_bytes) {
      throw bad_input("it unpacks to more than the limit of 2 GiB");
    }
  }
  return gzipped(redacted_text(input.pending(), redactor));
}

}  // namespace assay::evidence
