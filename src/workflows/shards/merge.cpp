#include "workflows/shards/merge.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "record/json.hpp"
#include "record/ranking.hpp"
#include "record/stored.hpp"

#include <set>

namespace assay::shards {
namespace {

template <class Record>
struct Part {
  Record record;
  std::optional<std::string> lack;
};

/// Assay's last message in it, or else its last line.
std::string end_of_log(const fs::path& log) {
  constexpr std::size_t longest = 300;
  if (std::error_code ignored; !fs::exists(log, ignored)) {
    return "it left no log: it never started, or its node cannot write to this folder";
  }
  std::string last;
  for (const std::string& line : split(read_file(log), "\n")) {
    const bool is_message = line.starts_with("assay: ");
    if ((is_message || !last.starts_with("assay: ")) && !line.starts_with("assay: the record is")) {
      last = line;
    }
  }
  return last.empty()
             ? "its log is empty"
             : fmt::format("{} ends with '{}'", log.filename().string(), last.substr(0, longest));
}

template <class Record>
Part<Record> read_part(const Spread& spread, const std::string& shard) {
  Part<Record> part;
  const fs::path file = spread.folder / shard / "record.json";
  try {
    if (fs::exists(file)) {
      part.record = read_document<Record>(file, {spread.kind()}, "");
    }
    if (!part.record.complete) {
      part.lack = end_of_log(spread.log_of(shard));
    }
  } catch (const Error& error) {
    part.lack = error.what();
  }
  return part;
}

/// Moves the records that are whole to `whole`, and returns the names of the others.
template <class Record>
std::vector<std::string> read_parts(const Spread& spread, const Endings& endings,
                                    std::vector<Record>& whole,
                                    std::vector<MissingShard>& missing) {
  const std::vector<std::string> names = spread.shard_names();
  std::vector<Part<Record>> parts(names.size());
  parallel_for_each(names.size(), [&](std::size_t index) {
    parts[index] = read_part<Record>(spread, names[index]);
  });
  std::vector<std::string> absent;
  missing.clear();
  for (std::size_t index = 0; index < parts.size(); ++index) {
    auto& [record, lack] = parts[index];
    if constexpr (requires { record.shard; }) {
      if (!lack && !whole.empty() &&
          record.shard.value_or(Shard()).plan_sha256 !=
              whole.front().shard.value_or(Shard()).plan_sha256) {
        lack = "it measured other code or shapes than the shards before it";
      }
    }
    if (!lack) {
      whole.push_back(std::move(record));
      continue;
    }
    const auto& devices = record.environment.devices;
    const std::optional<std::string> seen = devices.empty() ? std::nullopt : devices.front().node;
    const auto ending = endings.find(names[index]);
    missing.push_back({index + 1, spread.count == 0 ? names[index] : seen,
                       ending != endings.end() ? ending->second + "; " + *lack : *lack});
    absent.push_back(names[index]);
  }
  return absent;
}

/// None, if the shards disagree on one, as GPUs of two models do.
template <class Record>
std::vector<Roof> common_roofs(const std::vector<Record>& parts) {
  std::vector<Roof> roofs;
  for (const Record& part : parts) {
    for (const Roof& roof : part.roofs) {
      const auto known = std::ranges::find(roofs, roof.precision, &Roof::precision);
      if (known == roofs.end()) {
        roofs.push_back(roof);
      } else if (known->derived != roof.derived || known->measured != roof.measured) {
        return {};
      }
    }
  }
  return roofs;
}

template <class Record>
void merge_settings(const std::vector<Record>& parts, Record& record) {
  Environment& environment = record.environment;
  environment.devices.clear();
  record.notices.clear();
  record.results.clear();
  record.roofs.clear();
  record.complete = record.missing.empty() && !parts.empty();
  if (parts.empty()) {
    return;
  }
  environment.os = parts.front().environment.os;
  environment.cpu = parts.front().environment.cpu;
  environment.sources = parts.front().environment.sources;
  record.settings = parts.front().settings;
  std::set<std::string> seen;
  for (const Record& part : parts) {
    std::ranges::copy_if(
        part.environment.devices, std::back_inserter(environment.devices),
        [&](const DeviceInfo& device) { return seen.insert(to_text(json_of(device))).second; });
    std::ranges::copy_if(part.notices, std::back_inserter(record.notices),
                         [&](const std::string& notice) { return seen.insert(notice).second; });
  }
}

/// Shards that explore have parts of one space, and each also lists what all of them started from.
/// Only a single shard names winners.
void merge_tuning(const std::vector<BenchRecord>& parts, BenchRecord& record) {
  if (parts.empty()) {
    return;
  }
  record.spaces = parts.front().spaces;
  record.best = parts.front().best;
  record.cover = parts.front().cover;
  record.evaluated.clear();
  std::set<std::tuple<std::string, std::string, Shape, std::string>> seen;
  for (const BenchRecord& part : parts) {
    std::ranges::copy_if(
        part.evaluated, std::back_inserter(record.evaluated), [&](const Evaluation& one) {
          return seen.emplace(one.problem, one.variant, one.dims, to_text(one.config)).second;
        });
  }
}

}  // namespace

std::vector<std::string> gather(const Spread& spread, const Endings& endings, BenchRecord& record) {
  std::vector<BenchRecord> parts;
  std::vector<std::string> absent = read_parts(spread, endings, parts, record.missing);
  merge_settings(parts, record);
  record.roofs = common_roofs(parts);
  if (record.shard && !parts.empty()) {
    record.shard->plan_sha256 = parts.front().shard.value_or(Shard()).plan_sha256;
  }
  merge_tuning(parts, record);
  std::vector<Result*> rows;
  for (BenchRecord& part : parts) {
    for (Result& row : part.results) {
      rows.push_back(&row);
    }
  }
  std::ranges::stable_sort(rows, {}, &Result::case_number);
  record.results.reserve(rows.size());
  for (Result* const row : rows) {
    record.results.push_back(std::move(*row));
  }
  return absent;
}

std::vector<std::string> gather(const Spread& spread, const Endings& endings,
                                CeilingsRecord& record) {
  std::vector<CeilingsRecord> parts;
  std::vector<std::string> absent = read_parts(spread, endings, parts, record.missing);
  merge(std::move(parts), record);
  return absent;
}

void merge(std::vector<CeilingsRecord> parts, CeilingsRecord& record) {
  merge_settings(parts, record);
  record.ranking.clear();
  for (CeilingsRecord& part : parts) {
    if (part.ranking.empty()) {
      const DeviceInfo& device = part.environment.devices.at(0);
      part.ranking = {{.node = device.node,
                       .device = device.id,
                       .name = device.name,
                       .pci_bus_id = device.pci_bus_id,
                       .ceilings = part.ceilings}};
    }
    std::ranges::move(part.ranking, std::back_inserter(record.ranking));
    std::ranges::move(part.results, std::back_inserter(record.results));
  }
  rank_devices(record.ranking);
  record.ceilings =
      record.ranking.empty() ? std::vector<Ceiling>() : record.ranking.front().ceilings;
}

}  // namespace assay::shards
