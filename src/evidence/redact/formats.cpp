#include "evidence/redact/formats.hpp"

#include "base/error.hpp"
#include "base/input.hpp"
#include "evidence/archive.hpp"
#include "evidence/redact/pattern.hpp"

namespace assay::evidence {
namespace {

constexpr std::size_t max_redacted_bytes = std::size_t{2} << 30U;

constexpr std::string_view sqlite_signature = "SQLite format 3";
constexpr std::string_view gzip_signature = "\x1f\x8b";
constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// A bracket alone is not enough: a log may open with "[0] ...".
bool opens_as_json(std::string_view text) {
  static const Pattern object_or_array(R"(^\s*(\{\s*["}]|\[\s*[{\["]))");
  return object_or_array.occurs_in(text);
}

std::string redacted_text(std::string_view text, Redactor& redactor) {
  if (!is_text(text)) {
    throw bad_input("it is neither text nor SQLite; export it as CSV, JSON or SQLite first");
  }
  return opens_as_json(text) ? redacted_json(text, redactor) : redacted_log(text, redactor);
}

std::string redacted_gzip(const fs::path& file, Redactor& redactor) {
  Input input(file);
  while (input.read_more()) {
    if (input.pending().size() > max_redacted_bytes) {
      throw bad_input("it unpacks to more than the limit of 2 GiB");
    }
  }
  return gzipped(redacted_text(input.pending(), redactor));
}

}  // namespace

bool is_text(std::string_view bytes) { return bytes.find('\0') == std::string_view::npos; }

std::string redacted_file(const fs::path& file, Redactor& redactor) {
  if (fs::file_size(file) > max_redacted_bytes) {
    throw bad_input("it is larger than the limit of 2 GiB");
  }
  const std::string bytes = read_file(file);
  if (bytes.starts_with(sqlite_signature)) {
    return redacted_database(file, redactor);
  }
  if (bytes.starts_with(gzip_signature)) {
    return redacted_gzip(file, redactor);
  }
  if (bytes.starts_with(byte_order_mark)) {
    const std::string_view text = std::string_view(bytes).substr(byte_order_mark.size());
    return std::string(byte_order_mark) + redacted_text(text, redactor);
  }
  return redacted_text(bytes, redactor);
}

}  // namespace assay::evidence
