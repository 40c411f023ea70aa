#include "support/schema.hpp"

#include "base/process.hpp"
#include "support/files.hpp"

#include <gtest/gtest.h>

namespace assay::test {

void expect_schema_fits(const std::vector<Json>& records) {
  constexpr const char* validator = "/usr/bin/jsonschema";
  if (!fs::exists(validator)) {
    GTEST_SKIP() << "install python3-jsonschema";
  }
  Json schema = Json::parse(read_file(source_path("docs/record.schema.json")));
  for (Json& definition : schema.at("$defs")) {
    if (definition.contains("properties")) {
      definition["additionalProperties"] = false;
    }
  }
  const TempFolder folder;
  Command command{validator, "--error-format", "{error.json_path}: {error.message:.200}\n"};
  for (const Json& record : records) {
    extend(command, {"-i", folder.write(std::to_string(command.size()), to_text(record))});
  }
  command.push_back(folder.write("schema.json", to_text(schema)));
  const ProcessOutput output = run_process(command);
  EXPECT_TRUE(output.succeeded) << output.text;
}

}  // namespace assay::test
