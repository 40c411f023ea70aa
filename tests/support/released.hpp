// What earlier releases stored. Never make these files again: each later release must open them.
#pragma once

#include "base/json.hpp"
#include "support/files.hpp"

namespace assay::test {

inline Json released_record() {
  return Json::parse(read_file(source_path("tests/fixtures/released/v1/record.json")));
}

inline std::string released_bundle() {
  return source_path("tests/fixtures/released/v1/bundle.tar.gz");
}

}  // namespace assay::test
