#include "tools/tune/memory.hpp"

#include "base/layout.hpp"
#include "base/text.hpp"
#include "record/json.hpp"
#include "record/sources.hpp"
#include "record/stored.hpp"

#include <chrono>
#include <random>

namespace assay::tune {

Memory::Memory(const Session& session, const Tunable& tunable) {
  const Environment& environment = session.environment();
  const DeviceInfo& device = session.device().info;
  const Settings& settings = session.settings();
  std::vector<std::string> key{device.name,
                               device.driver.value_or(""),
                               environment.python.value_or(""),
                               tunable.row.problem,
                               tunable.row.variant,
                               std::string(name_of(tunable.row.precision)),
                               std::string(name_of(settings.cache)),
                               std::string(name_of(settings.load)),
                               to_text(json_of(tunable.parameters))};
  bool has_file = false;
  for (const Source& source : environment.sources) {
    has_file |= source.path != built_in_path;
    extend(key, {source.sha256, source.compiler});
    extend(key, source.flags);
    for (const FileHash& file : files_of(source)) {
      key.push_back(file.sha256);
    }
  }
  if (has_file) {
    folder_ = layout::cache_folder() / "tuning" / sha256(join(key, "\n"));
  }
  // By their names, later files sort after earlier ones.
  file_name_ =
      fmt::format("{:020}-{:08x}.json", std::chrono::system_clock::now().time_since_epoch().count(),
                  std::random_device()());
}

std::vector<Evaluation> Memory::recall() const {
  std::set<fs::path, std::greater<>> latest_first;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder_.value_or(""), ignored)) {
    latest_first.insert(entry.path());
  }
  std::vector<Evaluation> evaluations;
  for (const fs::path& file : latest_first) {
    try {
      std::ranges::move(value_of<std::vector<Evaluation>>(parse_json(read_json_file(file), file)),
                        std::back_inserter(evaluations));
    } catch (const Json::exception&) {
      continue;
    } catch (const Error& error) {
      if (error.verdict() == Verdict::interrupted) {
        throw;
      }
    }
  }
  return evaluations;
}

void Memory::keep(const std::vector<Evaluation>& evaluations) const {
  if (folder_ && !evaluations.empty()) {
    make_folder(*folder_, "set ASSAY_CACHE to another");
    write_file_atomically(*folder_ / file_name_, to_text(json_of(evaluations)));
  }
}

}  // namespace assay::tune
