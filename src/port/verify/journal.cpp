#include "port/verify/journal.hpp"

#include "analysis/trace/names.hpp"
#include "base/text.hpp"

#include <re2/re2.h>
#include <boost/algorithm/string/split.hpp>
#include <boost/core/demangle.hpp>

#include <filesystem>
#include <map>

namespace assay::port {
namespace {

/// A GPU gives a function's symbol. The lane model gives that of a closure within the function.
JournalLaunch launch_of(const std::string& symbol) {
  const bool is_mangled = RE2::PartialMatch(symbol, R"(^_Z|^Z.*Ul)");
  std::string signature = is_mangled ? boost::core::demangle(symbol.c_str()) : symbol;
  signature = signature.substr(0, signature.rfind("::{lambda"));
  return {trace::function_name(signature), signature};
}

std::size_t number_in(const std::string& field) {
  return std::strtoull(field.c_str(), nullptr, 10);
}

}  // namespace

Journal parse_journal(std::string_view text) {
  using Record = JournalLaunch::Record;
  Journal journal;
  std::map<std::string, JournalLaunch> known;
  for (const std::string& line : split(text.substr(0, text.rfind('\n') + 1), "\n")) {
    std::vector<std::string> fields;
    boost::split(fields, line, [](char c) { return c == '\t'; });
    const std::size_t count = fields.size();
    fields.resize(std::max<std::size_t>(count, 5));
    if (fields[0] == "launch") {
      if (!known.contains(fields[1])) {
        known[fields[1]] = launch_of(fields[1]);
      }
      journal.launches.push_back(known[fields[1]]);
      journal.launches.back().record = fields[2] == "1" ? Record::at_once : Record::none;
    } else if (fields[0] == "fault") {
      constexpr std::string_view tolerated = "tolerated ";
      const auto kind = enum_named<lanes::FaultKind>(replace_all(fields[1], tolerated, ""));
      journal.faults.push_back({kind.value_or(lanes::FaultKind::crash), launch_of(fields[2]).kernel,
                                std::filesystem::path(fields[3]).lexically_normal().string(),
                                fields[4].starts_with("./") ? fields[4].substr(2) : fields[4],
                                fields[1].starts_with(tolerated)});
    } else if (fields[0] == "threads") {
      journal.has_several_launchers = true;
    } else if (journal.launches.empty()) {
      continue;
    } else if (fields[0] == "state") {
      journal.launches.back().record = Record::later;
      journal.launches.back().buffers.clear();
    } else if (fields[0] == "buffer") {
      journal.launches.back().buffers.push_back({fields[1], number_in(fields[2]), fields[3]});
    } else if (fields[0] == "places") {
      for (std::size_t index = 1; index < count; ++index) {
        journal.launches.back().places.insert(static_cast<std::uint32_t>(number_in(fields[index])));
      }
    }
  }
  return journal;
}

}  // namespace assay::port
