#pragma once

#include "port/optimise/optimiser.hpp"
#include "port/verify/verifier.hpp"

namespace assay::port {

/// Judges versions of a program with this machine's compilers, lane model and GPU.
class MachineJudge : public Judge {
 public:
  /// `ported` is the port's check at wave 64, which no change may make worse. With no `timing`,
  /// nothing runs on a GPU.
  MachineJudge(Verifier& verifier, const Project& project, const Program& program,
               ProgramCheck ported, std::optional<diagnose::VersusOptions> timing,
               const Observer& observer);

  std::optional<std::string> fault_here(const Files& version) override;
  std::optional<std::string> fault_on_target(const Files& version) override;
  [[nodiscard]] bool can_time() const override { return timing_.has_value(); }
  diagnose::TimedRun time(const Files& version) override;
  diagnose::PairedTimes pair(const Files& before, const Files& after) override;
  std::vector<KernelReport> diagnose(const Files& version) override;

  /// Times `version` against a baseline, which may be another project's program. A baseline that is
  /// wrong on this GPU gets no time.
  std::vector<KernelTimes> race(const Version& baseline, const Program& its_program,
                                const std::string& label, Latitude latitude, const Files& version);

 private:
  /// A version that has been written to disk.
  struct Candidate {
    fs::path folder;
    std::optional<ProgramCheck> on_gpu;  ///< Set by fault_here, which also builds the binary.

    [[nodiscard]] fs::path binary() const { return folder.string() + ".bin"; }
  };

  Candidate& candidate_of(const Files& version);

  /// The command that runs a version in a working folder named `side`.
  Command command_of(const Files& version, const char* side);

  Verifier& verifier_;
  const Project& project_;
  const Program& program_;
  ProgramCheck ported_;
  std::optional<diagnose::VersusOptions> timing_;
  const Observer& observer_;
  TemporaryFolder scratch_;
  std::map<Files, Candidate> candidates_;
};

}  // namespace assay::port
