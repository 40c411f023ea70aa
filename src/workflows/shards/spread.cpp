#include "workflows/shards/spread.hpp"

#include "base/job_scope.hpp"
#include "base/layout.hpp"
#include "base/text.hpp"
#include "record/job.hpp"
#include "record/job_limits.hpp"
#include "record/json.hpp"
#include "record/stored.hpp"
#include "workflows/job/released_commands.hpp"

#include <set>

namespace assay::shards {

ASSAY_DEFINE_JSON(SlurmJob, id, cluster);
ASSAY_DEFINE_JSON(Spread, assay_job, working_folder, command, count, slurm, job, devices);

namespace {

/// The first release stored each shard's arguments, and beside them what it had taken out of those.
Job job_of_released_plan(const Json& plan) {
  Job job = job_from_arguments(value_of<Command>(plan.at("arguments")));
  std::optional<Shard> whole;
  read_field(plan, "whole", whole);
  if (auto* const bench = std::get_if<BenchJob>(&job); bench != nullptr && whole) {
    bench->shard = {whole->number, whole->count};
  }
  return job;
}

bool is_whole(const Spread& spread) {
  const bool measures = std::holds_alternative<BenchJob>(spread.assay_job) ||
                        std::holds_alternative<TuneJob>(spread.assay_job) ||
                        std::holds_alternative<CeilingsJob>(spread.assay_job);
  return measures && spread.count <= limits::shards.most &&
         (spread.slurm || spread.devices.size() == spread.count);
}

}  // namespace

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

Command Spread::shard_command() const {
  Command words;
  if (!current_job().context.installation.cache.empty()) {
    words = {"env", "ASSAY_CACHE=" + layout::cache_folder().string()};
  }
  extend(words, {layout::command_line_program(), run_shard_command, folder.parent_path()});
  return words;
}

Job Spread::job_of_shard(const std::string& shard) const {
  if (const auto* const ceilings = std::get_if<CeilingsJob>(&assay_job)) {
    CeilingsJob own{ceilings->execution, ceilings->sampling};
    own.execution.device = own.execution.device.value_or("all");
    own.out = folder / shard;
    return own;
  }
  const std::vector<std::string> names = shard_names();
  const std::size_t index = std::ranges::find(names, shard) - names.begin();
  if (index == names.size()) {
    throw bad_input("the run in {} has no shard {}", folder.parent_path().string(), shard);
  }
  const auto as_shard = [&](auto own) -> Job {
    // The devices of one machine may share out what is itself a shard.
    const ShardChoice whole = own.shard.value_or(ShardChoice());
    own.shard = {whole.number + whole.count * index, whole.count * count};
    if (!slurm) {
      own.execution.device = devices.at(index);
    }
    own.slurm.reset();
    own.shards.reset();
    own.out = folder / shard;
    return own;
  };
  const auto* const tune = std::get_if<TuneJob>(&assay_job);
  return tune != nullptr ? as_shard(*tune) : as_shard(std::get<BenchJob>(assay_job));
}

void Spread::save() const {
  write_file_atomically(folder / "plan.json", document_with_kind("shards", {}, json_of(*this)));
}

void begin_spread(Spread& spread, const fs::path& out) {
  spread.folder = fs::canonical(out) / "shards";
  set_aside(spread.folder);
  make_folder(spread.folder, "name another with --out");
  spread.save();
}

Spread load_spread(const fs::path& out) {
  const fs::path file = out / "shards/plan.json";
  if (std::error_code ignored; !fs::exists(file, ignored)) {
    throw bad_input(
        "{} holds no run that was spread over Slurm or several GPUs; give --resume that run's "
        "folder",
        out.string());
  }
  Spread spread;
  read_document(file, {"shards"}, ", not a plan of shards", [&](const Json& plan) {
    read_json(plan, spread);
    if (json_tree::find_field(plan, "assay_job") == nullptr) {
      spread.assay_job = job_of_released_plan(plan);
    }
  });
  if (!is_whole(spread)) {
    throw bad_input("{} is damaged; start the run again", file.string());
  }
  spread.folder = fs::canonical(file.parent_path());
  return spread;
}

}  // namespace assay::shards
