// What a run of a program says about the version that it was built from. Nothing here starts one.
#pragma once

#include "port/verify/buffers.hpp"
#include "port/verify/build.hpp"
#include "port/verify/runner.hpp"
#include "record/port.hpp"

namespace assay::port {

struct Checked {
  ProgramCheck check;
  std::vector<CompileError> errors;  ///< The target's compiler's.
  std::vector<JournalFault> faults;  ///< Those that made it fail.
  std::set<std::string> launched;    ///< Kernels.
};

/// What may differ from the original without failing a version, if it prints the same.
enum class Latitude : std::uint8_t { none, buffers };

/// The original program, at one site.
struct OriginalRuns {
  RunSite site;
  fs::path binary;
  std::optional<JournalledRun> run;
  std::optional<JournalledRun> again;  ///< Made only once a version differs from the first.
  std::string obstacle;                ///< Why there is no run.
  bool is_faulty = false;  ///< The obstacle is the program's own, so a port would meet it too.

  /// Keeps it as the run to hold versions to, or else says why it cannot be.
  void take_first(JournalledRun first);
};

/// Between a version's run and the original's.
struct RunDifferences {
  BufferComparison buffers;
  std::optional<std::string> printed;

  [[nodiscard]] bool exist() const { return buffers.kernel || printed; }
};

void settle(ProgramCheck& check, PortStatus status, std::string reason);

/// Records what the run did. If it met a fault, crashed or hung, settles the check and returns
/// true.
bool settle_if_cut_short(const JournalledRun& found, const OriginalRuns& original,
                         Checked& checked);

/// With no original to hold it to, a program is taken at its word.
void judge_alone(const LimitedRun& process, ProgramCheck& check);

/// The original must have run.
void judge_by_original(const JournalledRun& found, const OriginalRuns& original,
                       const RunDifferences& differences, Latitude latitude, ProgramCheck& check);

}  // namespace assay::port
