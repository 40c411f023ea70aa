#include "cluster/spread.hpp"

#include "base/layout.hpp"
#include "base/text.hpp"
#include "record/json.hpp"
#include "record/stored.hpp"

#include <set>

namespace assay::cluster {

ASSAY_DEFINE_JSON(SlurmJob, id, cluster);
ASSAY_DEFINE_JSON(Spread, arguments, working_folder, command, hypothesis, count, slurm, job,
                  devices, whole);

std::vector<std::string> Spread::shard_names() const {
  std::vector<std::string> names;
  for (std::size_t number = 1; number <= count; ++number) {
    names.push_back(std::to_string(number));
  }
  if (count == 0 && fs::exists(nodes_file())) {
    std::set<std::string> seen;
    std::ranges::copy_if(split(read_file(nodes_file()), "\n"), std::back_inserter(names),
                         [&](const std::string& node) { return seen.insert(node).second; });
  }
  return names;
}

std::pair<Command, Command> Spread::command_parts() const {
  const auto separator = std::ranges::find(arguments, "--");
  Command before{layout::executable()};
  before.insert(before.end(), arguments.begin(), separator);
  return {before, {separator, arguments.end()}};
}

void Spread::save() const {
  write_file_atomically(folder / "plan.json", document_with_kind("shards", *this));
}

void begin_spread(Spread& spread, const fs::path& out) {
  spread.folder = fs::canonical(out) / "shards";
  set_aside(spread.folder);
  make_folder(spread.folder, "name another with --out");
  spread.save();
}

Spread load_spread(const fs::path& out) {
  constexpr std::size_t most_shards = 1'000'000;
  const fs::path file = out / "shards/plan.json";
  if (std::error_code ignored; !fs::exists(file, ignored)) {
    throw bad_input(
        "{} holds no run that was spread over Slurm or several GPUs; give --resume that run's "
        "folder",
        out.string());
  }
  auto spread = read_document<Spread>(file, {"shards"}, ", not a plan of shards");
  if (spread.arguments.empty() || spread.count > most_shards ||
      (!spread.slurm && spread.devices.size() != spread.count)) {
    throw bad_input("{} is damaged; start the run again", file.string());
  }
  spread.folder = fs::canonical(file.parent_path());
  return spread;
}

}  // namespace assay::cluster
