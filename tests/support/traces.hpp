#pragma once

#include "analysis/diagnose/explain.hpp"
#include "support/files.hpp"

#include <algorithm>

namespace assay::test {

inline fs::path trace_fixture(const std::string& name) {
  return source_path("tests/fixtures/traces/" + name);
}

inline Explanation explained(const std::vector<fs::path>& paths,
                             const diagnose::ExplainOptions& options = {}) {
  Explanation record;
  diagnose::explain(trace::load_recording(paths), options, record);
  return record;
}

inline Explanation explained_text(std::string_view text,
                                  const diagnose::ExplainOptions& options = {}) {
  const TempFolder folder;
  return explained({folder.write("capture", text)}, options);
}

template <class Item>
const Item& named(const std::vector<Item>& items, std::string_view name,
                  std::string Item::* field = &Item::name) {
  const auto found = std::ranges::find(items, name, field);
  if (found == items.end()) {
    throw std::runtime_error("there is no " + std::string(name));
  }
  return *found;
}

inline const KernelReport& kernel_named(const Explanation& record, std::string_view name) {
  return named(record.kernels, name, &KernelReport::short_name);
}

inline auto has_notice(const std::string& text) {
  return testing::Contains(testing::HasSubstr(text));
}

}  // namespace assay::test
