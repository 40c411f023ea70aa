#include "port/optimise/machine.hpp"

#include "port/source/folders.hpp"
#include "profilers/profile.hpp"

namespace assay::port {
namespace {

// A change must only prove itself. The figures that are reported come from a measurement of their
// own.
constexpr std::size_t rounds_for_a_change = 6;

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
    candidate.on_gpu = verifier_
                           .check_on_gpu(Version(candidate.folder, project_), program_, "candidate",
                                         candidate.folder.string() + ".bin")
                           .check;
  }
  return candidate.on_gpu->status == PortStatus::pass ? std::nullopt : candidate.on_gpu->reason;
}

std::optional<std::string> MachineJudge::fault_on_target(const Files& version) {
  const ProgramCheck check =
      verifier_.check(Version(candidate_of(version).folder, project_), program_, "candidate").check;
  const bool is_worse = check.status == PortStatus::fail ||
                        (ported_.compared_launches > 0 && check.compared_launches == 0) ||
                        (ported_.launches > 0 && check.launches == 0);
  return is_worse ? std::optional(check.reason.value_or("its buffers could not be compared"))
                  : std::nullopt;
}

Command MachineJudge::command_of(const Files& version, const char* side) {
  return verifier_.stage(program_, candidate_of(version).folder.string() + ".bin",
                         scratch_.path() / side);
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
  Command quiet{"sh", "-c", "exec \"$@\" </dev/null >/dev/null 2>&1", "sh"};
  extend(quiet, command_of(version, "after"));
  const TemporaryFolder folder;
  Explanation record;
  record.program.emplace();
  if (diagnose::profile(
          {.program = quiet, .profiler = timing_.value().profiler, .wants_counters = true},
          folder.path(), {observer_.progress, observer_.progress}, record)) {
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
    rows = diagnose::pair_programs(verifier_.stage(program_, binary, scratch_.path() / "before"),
                                   command_of(version, "after"), timing_.value(), observer_)
               .kernels;
  } else {
    for (const auto& [name, kernel] : time(version).kernels) {
      KernelTimes row{
          .kernel = name,
          .shape = kernel.shape,
          .launches = kernel.launches,
          .status = PortStatus::pass,
          .notes = {"one run; the baseline gets no time, since " + check.reason.value_or("")}};
      row.median_ns = kernel.total_ns;
      row.samples_ns = {kernel.total_ns};
      rows.push_back(std::move(row));
    }
  }
  for (KernelTimes& row : rows) {
    row.program = program_.name;
  }
  return rows;
}

}  // namespace assay::port
