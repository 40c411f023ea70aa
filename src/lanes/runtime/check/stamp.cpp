#include "lanes/runtime/check/stamp.hpp"

#include <map>
#include <mutex>
#include <vector>

namespace assay::lanes {
namespace {

struct SiteTable {
  std::mutex mutex;
  std::map<SourceLine, SiteNumber> numbers;
  std::vector<SourceLine> lines{{"an unknown file", 0}};
};

SiteTable& site_table() {
  static auto* const instance = new SiteTable;
  return *instance;
}

}  // namespace

SiteNumber site_number_of(const char* file, unsigned line) {
  SiteTable& table = site_table();
  const std::scoped_lock lock(table.mutex);
  const auto [entry, is_new] = table.numbers.try_emplace({file, line}, 0);
  if (is_new && table.lines.size() <= std::numeric_limits<SiteNumber>::max()) {
    entry->second = static_cast<SiteNumber>(table.lines.size());
    table.lines.push_back(entry->first);
  }
  return entry->second;
}

SourceLine line_of(SiteNumber site) {
  const std::scoped_lock lock(site_table().mutex);
  return site_table().lines[site];
}

}  // namespace assay::lanes
