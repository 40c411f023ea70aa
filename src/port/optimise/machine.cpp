#include "port/optimise/machine.hpp"

#include "port/source/folders.hpp"
#include "profilers/profile.hpp"

namespace assay::port {
namespace {

// Enough to decide whether to keep a change. The reported times come from a longer measurement.
constexpr std::size_t rounds_for_a_change = 6;

/// Rows for a program whose baseline failed its check: one run's times, and no speedup.
std::vector<KernelTimes> rows_without_baseline(const diagnose::TimedRun& run,
                                               const std::string& baseline_fault) {
  std::vector<KernelTimes> rows;
  for (const auto& [name, kernel] : run.kernels) {
    KernelTimes row{.kernel = name,
                    .shape = kernel.shape,
                    .launches = kernel.launches,
                    .status = PortStatus::pass,
                    .notes = {"one run; the baseline gets no time, since " + baseline_fault}};
    row.median_ns = kernel.total_ns;
    row.samples_ns = {kernel.total_ns};
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

MachineJudge::MachineJudge(Verifier& verifier, const Project& project, const Program& program,
                           ProgramCheck ported, std::optional<diagnose::VersusOptions> timing,
                           const Observer& observer)
    : verifier_(verifier),
      project_(project),
      program_(program),
      ported_(std::move(ported)),
      timing_(timing),
      observer_(observer) {}

MachineJudge::Candidate& MachineJudge::candidate_of(const Files& version) {
  const auto [entry, is_new] =
      candidates_.try_emplace(version, scratch_.path() / std::to_string(candidates_.size()));
  if (is_new) {
    write_files(entry->second.folder, version);
  }
  return entry->second;
}

std::optional<std::string> MachineJudge::fault_here(const Files& version) {
  Candidate& candidate = candidate_of(version);
  if (!candidate.on_gpu) {
    const Version sources(candidate.folder, project_);
    candidate.on_gpu =
        verifier_.check_on_gpu(sources, program_, "candidate", candidate.binary()).check;
  }
  if (candidate.on_gpu->status == PortStatus::pass) {
    return std::nullopt;
  }
  return candidate.on_gpu->reason;
}

std::optional<std::string> MachineJudge::fault_on_target(const Files& version) {
  const ProgramCheck check =
      verifier_.check(Version(candidate_of(version).folder, project_), program_, "candidate").check;
  // A change must not pass by escaping a check that the port itself went through.
  const bool no_longer_launches = ported_.launches > 0 && check.launches == 0;
  const bool no_longer_compared = ported_.compared_launches > 0 && check.compared_launches == 0;
  if (check.status == PortStatus::fail || no_longer_launches || no_longer_compared) {
    return check.reason.value_or("its buffers could not be compared");
  }
  return std::nullopt;
}

Command MachineJudge::command_of(const Files& version, const char* side) {
  return verifier_.stage(program_, candidate_of(version).binary(), scratch_.path() / side);
}

diagnose::TimedRun MachineJudge::time(const Files& version) {
  return diagnose::time_program(command_of(version, "after"), timing_.value());
}

diagnose::PairedTimes MachineJudge::pair(const Files& before, const Files& after) {
  diagnose::VersusOptions options = timing_.value();
  options.rounds = std::min(options.rounds, rounds_for_a_change);
  return diagnose::pair_programs(command_of(before, "before"), command_of(after, "after"), options,
                                 observer_);
}

std::vector<KernelReport> MachineJudge::diagnose(const Files& version) {
  // The shell keeps the program's own input and output away from the terminal.
  Command quiet{"sh", "-c", "exec \"$@\" </dev/null >/dev/null 2>&1", "sh"};
  extend(quiet, command_of(version, "after"));
  const TemporaryFolder folder;
  Explanation record;
  record.program.emplace();
  const bool was_interrupted = diagnose::profile(
      {.program = quiet, .profiler = timing_.value().profiler, .wants_counters = true},
      folder.path(), {observer_.progress, observer_.progress}, record);
  if (was_interrupted) {
    throw Error(Verdict::interrupted, "interrupted");
  }
  return record.kernels;
}

std::vector<KernelTimes> MachineJudge::race(const Version& baseline, const Program& its_program,
                                            const std::string& label, Latitude latitude,
                                            const Files& version) {
  const fs::path binary = scratch_.path() / "baseline.bin";
  const ProgramCheck check =
      verifier_.check_on_gpu(baseline, its_program, label, binary, latitude).check;
  std::vector<KernelTimes> rows;
  if (check.status == PortStatus::pass) {
    const Command before = verifier_.stage(program_, binary, scratch_.path() / "before");
    const Command after = command_of(version, "after");
    rows = diagnose::pair_programs(before, after, timing_.value(), observer_).kernels;
  } else {
    rows = rows_without_baseline(time(version), check.reason.value_or(""));
  }
  for (KernelTimes& row : rows) {
    row.program = program_.name;
  }
  return rows;
}

}  // namespace assay::port
