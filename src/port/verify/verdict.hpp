// What a run of a program says about the version that it was built from.
#pragma once

#include "port/verify/build.hpp"
#include "port/verify/journal.hpp"
#include "record/port.hpp"

namespace assay::port {

struct Checked {
  ProgramCheck check;
  std::vector<CompileError> errors;  ///< The target's compiler's.
  std::vector<JournalFault> faults;  ///< Those that made it fail.
  std::set<std::string> launched;    ///< Kernels.
};

void settle(ProgramCheck& check, PortStatus status, std::string reason);

std::optional<std::string> crash_of(const LimitedRun& process);

/// ", after 'ITS LAST LINE'", or nothing.
std::string last_words_of(const LimitedRun& process);

bool prints_failure(const LimitedRun& process);

/// Its kernels have no buffers, so its output is all that they make.
bool only_prints(const Journal& journal, const LimitedRun& process);

/// The first that ended the program, or null.
const JournalFault* fatal_fault_of(const Journal& journal);
std::string text_of(const JournalFault& fault);

/// With no original to hold it to, a program is taken at its word.
void judge_alone(const LimitedRun& process, ProgramCheck& check);

/// Into notes and the version's own faults. A GPU does not show a tolerated fault, so only the lane
/// model's run of the original can tell that one is new.
void sort_faults(const std::vector<JournalFault>& faults,
                 const std::vector<JournalFault>& original_faults, bool original_ran_in_model,
                 Checked& checked);

}  // namespace assay::port
