// Reads records back.
#pragma once

#include "base/files.hpp"
#include "base/json.hpp"
#include "record/explanation.hpp"
#include "record/port.hpp"
#include "record/record.hpp"

#include <optional>
#include <variant>

namespace assay {

/// Throws, naming `origin`, if it is no JSON or nests too deep.
Json parse_json(std::string_view text, const std::string& origin);

/// Python and Google Benchmark write a field as a bare NaN or Infinity, which JSON forbids.
std::string with_not_finite_as_null(std::string text);

/// Its text, unless that is past the limit.
std::string read_json_file(const fs::path& file);

/// A record of any kind. Those that hold no samples or times have only their JSON.
struct StoredRecord {
  std::string kind;
  Json json;
  std::variant<std::monostate, BenchRecord, CeilingsRecord, CalibrationRecord, Explanation,
               PortRecord, VersusRecord>
      typed;
  std::vector<FileHash> inputs;  ///< Those that its job names.

  template <class Record>
  [[nodiscard]] const Record* as() const {
    return std::get_if<Record>(&typed);
  }
};

/// Each throws if it is no record, is damaged, or is from a newer release. `path` may be a folder.
StoredRecord stored_record(Json json, const std::string& origin);
fs::path record_file_of(const fs::path& path);
StoredRecord load_record(const fs::path& path);

/// Gives `read` a file's JSON if it is of one of the `kinds`. `advice` follows the name of any
/// other.
void read_document(const fs::path& file, std::initializer_list<const char*> kinds,
                   std::string_view advice, const std::function<void(const Json&)>& read);

template <class Document>
Document read_document(const fs::path& file, std::initializer_list<const char*> kinds,
                       std::string_view advice) {
  Document document;
  read_document(file, kinds, advice, [&](const Json& json) { read_json(json, document); });
  return document;
}

/// Nothing unless `path` is a record or a folder that holds one. Throws if the record is damaged,
/// is from a newer release, or is not from explain or profile.
std::optional<Explanation> load_explanation(const fs::path& path);

/// Throws if `folder` holds no whole record of port.
PortRecord load_port(const fs::path& folder);

}  // namespace assay
