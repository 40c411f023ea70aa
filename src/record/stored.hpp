// Reads records back.
#pragma once

#include "base/files.hpp"
#include "base/json.hpp"
#include "record/explanation.hpp"
#include "record/port.hpp"

#include <optional>

namespace assay {

/// Gives `read` a file's JSON if it is of one of the `kinds`. `advice` follows the name of any
/// other.
void read_document(const fs::path& file, std::initializer_list<const char*> kinds,
                   std::string_view advice, const std::function<void(const Json&)>& read);

template <class Document>
Document read_document(const fs::path& file, std::initializer_list<const char*> kinds,
                       std::string_view advice) {
  Document document;
  read_document(file, kinds, advice, [&](const Json& json) { json.get_to(document); });
  return document;
}

/// Nothing unless `path` is a record or a folder that holds one. Throws if the record is damaged,
/// is from a newer release, or is not from explain or profile.
std::optional<Explanation> load_explanation(const fs::path& path);

/// Throws if `folder` holds no whole record of port.
PortRecord load_port(const fs::path& folder);

}  // namespace assay
