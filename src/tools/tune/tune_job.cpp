// A TuneJob: replayed, run here, or shared out and then decided on one device.
#include "record/claim.hpp"
#include "record/job.hpp"
#include "record/sources.hpp"
#include "report/terminal.hpp"
#include "tools/jobs.hpp"
#include "tools/tune/exports.hpp"
#include "tools/tune/replay.hpp"
#include "tools/tune/tuner.hpp"
#include "workflows/bench/measuring.hpp"
#include "workflows/job/provenance.hpp"

namespace assay::tools {
namespace {

constexpr std::size_t usual_tuning_shards = 4;

BenchRecord blank_tune_record(const TuneJob& job) {
  BenchRecord record{.hypothesis = job.hypothesis, .kind = "tune"};
  if (job.shard) {
    record.shard = {job.shard->number, job.shard->count};
  }
  return record;
}

BenchRecord load_tune_record(const fs::path& path) {
  const StoredRecord stored = load_record(path);
  const auto* const record = stored.as<BenchRecord>();
  if (record == nullptr || !record->is_of_tune() || record->replayed) {
    throw bad_input(
        "{} is no record of a tuning on a device; name the folder that assay tune wrote",
        path.string());
  }
  if (const std::vector<std::string> changes = changed_sources(stored); !changes.empty()) {
    throw bad_input("{}, so its evaluations no longer hold; start the run again", changes.front());
  }
  return *record;
}

/// An export must not replace a file that the run reads.
void require_usable_exports(const TuneJob& job) {
  for (const fs::path& file : job.exports) {
    tune::require_export_format(file);
    std::vector<fs::path> inputs{job.replay.value_or("")};
    std::ranges::transform(job.targets, std::back_inserter(inputs), &Target::name);
    for (const fs::path& input : inputs) {
      if (std::error_code ignored; fs::equivalent(input, file, ignored)) {
        throw bad_input("--export names the input {}, which would be lost; name another file",
                        file.string());
      }
    }
  }
}

Verdict export_and_judge(const TuneJob& job, const BenchRecord& record, JobRun& run) {
  if (!record.complete) {
    return Verdict::missing;
  }
  if (job.shard && job.shard->count > 1) {
    return Verdict::done;
  }
  for (const fs::path& file : record.best.empty() ? std::vector<fs::path>() : job.exports) {
    run.deliver_file(file, tune::export_text(record, file));
  }
  return record.best.empty() || tally_of(record.results).failed > 0 ? Verdict::check_failed
                                                                    : Verdict::done;
}

Verdict replay(const TuneJob& job, JobRun& run) {
  run.hash_inputs({job.replay.value()});
  BenchRecord record = blank_tune_record(job);
  record.replayed = job.replay;
  record.environment = describe_machine(std::nullopt, run.command());
  record.settings.seed = job.execution.seed;
  tune::replay_cache(job, record);
  run.deliver(job.out, record, report::tuning_text);
  return export_and_judge(job, record, run);
}

Verdict tune_here(const TuneJob& job, const std::vector<Evaluation>& made, JobRun& run) {
  SessionOptions options = session_options(job.execution, job.sampling, run);
  options.selection = {.variants = job.variants, .baseline = job.baseline, .problem = job.problem};
  for (const Target& target : job.targets) {
    options.selection.targets.push_back({.name = target.name, .dims = target.dims});
  }
  options.compile = {job.project_build, job.compiler_flags};
  Session session(options, run.observer());

  BenchRecord record = blank_tune_record(job);
  describe_session(session, record);
  const RecordFolder out{.path = job.out,
                         .is_resumed = !made.empty(),
                         .is_wanted = job.out || !session.is_in_process()};
  fs::path its_folder;
  try {
    measure_and_keep(run, out, record, report::tuning_text,
                     [&](const fs::path& folder, const std::function<void()>& on_update) {
                       its_folder = folder;
                       tune::tune_all(job, session, made, record, on_update);
                     });
  } catch (const Error& error) {
    if (error.verdict() == Verdict::interrupted && !session.is_in_process() &&
        !its_folder.empty()) {
      run.remark("the run is incomplete; this goes on with it: " +
                 shell_text({"assay", "tune", "--resume", its_folder}));
    }
    throw;
  }
  return export_and_judge(job, record, run);
}

BenchRecord run_tuning_shards(shards::Spread& spread, const std::optional<fs::path>& out,
                              const std::vector<Evaluation>& made, JobRun& run) {
  auto& job = std::get<TuneJob>(spread.assay_job);
  job.exports.clear();
  BenchRecord record = blank_tune_record(job);
  record.environment = describe_machine(std::nullopt, {});
  record.evaluated = made;
  run_and_merge(run, {out}, spread, record, report::tuning_text);
  return record;
}

/// Shards can explore apart, but the contenders must race in the same rounds on one device.
Verdict share_out(TuneJob job, const std::vector<std::string>& devices,
                  const std::vector<Evaluation>& made, JobRun& run) {
  shards::Spread exploring = new_spread(run, job.slurm);
  exploring.assay_job = job;
  exploring.count = job.slurm ? job.shards.value_or(usual_tuning_shards) : devices.size();
  exploring.devices = devices;
  const BenchRecord explored = run_tuning_shards(exploring, job.out, made, run);
  if (!explored.complete || exploring.count == 1) {
    return export_and_judge(job, explored, run);
  }

  job.out = exploring.folder.parent_path();
  job.evaluations = 0;
  if (!job.slurm) {
    job.execution.device = devices.front();
    return tune_here(job, explored.evaluated, run);
  }
  job.start_from = *job.out / "explored.json";
  write_file_atomically(*job.start_from, run.document(explored));
  shards::Spread deciding = new_spread(run, job.slurm);
  deciding.assay_job = job;
  deciding.count = 1;
  return export_and_judge(job, run_tuning_shards(deciding, job.out, explored.evaluated, run), run);
}

Verdict run_tuning(const TuneJob& job, JobRun& run) {
  require_usable_exports(job);
  if (job.replay) {
    return replay(job, run);
  }
  const std::vector<Evaluation> made =
      job.start_from ? load_tune_record(*job.start_from).evaluated : std::vector<Evaluation>();
  const std::vector<std::string> devices =
      job.slurm ? std::vector<std::string>() : several_devices(job.execution, run.observer());
  if (job.slurm || (!devices.empty() && !job.shard)) {
    return share_out(job, devices, made, run);
  }
  return tune_here(job, made, run);
}

/// The stored job, starting from a copy of its own record.
Verdict resume_tuning(const TuneJob& asked, JobRun& run) {
  const fs::path folder = fs::absolute(asked.out.value());
  std::ignore = load_tune_record(folder);
  const StoredRecord stored = load_record(folder);
  TuneJob job = std::get<TuneJob>(job_in(stored.json, folder).value());
  const std::string working_folder = stored.json.at("job").at("working_folder");
  run.record_as(job, working_folder);

  // The caller's working folder stays as it is, so the stored paths are made whole.
  const auto from_there = [&](const fs::path& path) { return working_folder / path; };
  for (Target& target : job.targets) {
    target.name = names_file({target.name}) ? from_there(target.name).string() : target.name;
  }
  job.compiler_flags = compile::with_absolute_paths(job.compiler_flags, working_folder);
  job.project_build =
      job.project_build ? std::optional(from_there(*job.project_build)) : std::nullopt;
  std::ranges::transform(job.exports, job.exports.begin(), from_there);
  std::ranges::copy(asked.exports, std::back_inserter(job.exports));
  job.slurm = asked.slurm ? asked.slurm : job.slurm;
  job.out = folder;
  job.start_from = folder / "resumed.json";
  write_file_atomically(*job.start_from, read_file(folder / "record.json"));
  return run_tuning(job, run);
}

}  // namespace

Verdict run_job(const TuneJob& job, JobRun& run) {
  return job.resume ? resume_tuning(job, run) : run_tuning(job, run);
}

}  // namespace assay::tools
