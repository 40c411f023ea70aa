#include "workflows/shards/resume.hpp"

#include "record/job.hpp"
#include "record/sources.hpp"
#include "workflows/shards/job_script.hpp"

namespace assay::shards {
namespace {

/// What decides the measurement, as opposed to where it runs and where it is kept.
std::string measurement_of(const Job& job) {
  if (const auto* const ceilings = std::get_if<CeilingsJob>(&job)) {
    return to_text(json_of<Job>(CeilingsJob{ceilings->execution, ceilings->sampling}));
  }
  BenchJob bench = std::get<BenchJob>(job);
  bench.slurm.reset();
  bench.shards.reset();
  bench.shard.reset();
  bench.out.reset();
  bench.resume = false;
  return to_text(json_of<Job>(bench));
}

/// The job of the same command with no arguments.
Job bare_job_like(const Job& job) {
  if (const auto* const bench = std::get_if<BenchJob>(&job)) {
    return BenchJob{.goal = bench->goal};
  }
  return CeilingsJob();
}

/// Any shard's will do: they agree, or are reported.
void require_same_sources(const Spread& spread) {
  for (const std::string& shard : spread.shard_names()) {
    std::vector<std::string> changes;
    try {
      const StoredRecord record = load_record(spread.folder / shard);
      if (record.json.value("complete", Json()) != true) {
        continue;
      }
      changes = changed_sources(record);
    } catch (const Error&) {
      continue;
    }
    if (!changes.empty()) {
      throw bad_input(
          "{}, so the missing shards would measure other code; restore it, or start the run again",
          changes.front());
    }
    return;
  }
}

}  // namespace

Spread resumed_spread(const Job& job, const fs::path& out,
                      const std::optional<std::string>& slurm) {
  Spread spread = load_spread(out);
  if (std::holds_alternative<TuneJob>(spread.assay_job)) {
    throw bad_input("that run was '{}'; go on with assay tune --resume", spread.command);
  }
  const std::string wanted = measurement_of(job);
  if (wanted != measurement_of(spread.assay_job) &&
      wanted != measurement_of(bare_job_like(spread.assay_job))) {
    throw bad_input("that run was '{}'; give --resume the same arguments, or none but --slurm",
                    spread.command);
  }
  if (slurm) {
    std::ignore = sbatch_options(*slurm);
    spread.slurm = slurm;
  }
  require_same_sources(spread);
  return spread;
}

}  // namespace assay::shards
