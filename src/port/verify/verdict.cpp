#include "port/verify/verdict.hpp"

#include "base/text.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <sys/wait.h>

#include <csignal>

namespace assay::port {

// A shell reports a signal as 128 more than its number.
std::optional<std::string> crash_of(const LimitedRun& process) {
  const int code =
      WIFSIGNALED(process.status) ? 128 + WTERMSIG(process.status) : WEXITSTATUS(process.status);
  const bool is_signal =
      std::ranges::count(std::array{SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGKILL, SIGSEGV},
                         code - 128) > 0;
  return is_signal ? std::optional(describe_wait_status(code - 128)) : std::nullopt;
}

std::string last_words_of(const LimitedRun& process) {
  constexpr std::size_t longest = 200;
  const auto lines = split(trim(process.errors).empty() ? process.output : process.errors, "\r\n");
  return lines.empty() ? "" : fmt::format(", after '{}'", trim(lines.back()).substr(0, longest));
}

const JournalFault* fatal_fault_of(const Journal& journal) {
  const auto found = std::ranges::find_if(journal.faults, [](const JournalFault& fault) {
    return !fault.is_tolerated && fault.kind != lanes::FaultKind::rejected_launch;
  });
  return found != journal.faults.end() ? &*found : nullptr;
}

std::string text_of(const JournalFault& fault) {
  return fault.is_tolerated
             ? fmt::format("{}: {}: {}", fault.place, name_of(fault.kind), fault.text)
             : fault.text;
}

bool only_prints(const Journal& journal, const LimitedRun& process) {
  return !journal.launches.empty() && !process.output.empty() &&
         std::ranges::all_of(journal.launches,
                             [](const JournalLaunch& launch) { return launch.buffers.empty(); });
}

void settle(ProgramCheck& check, PortStatus status, std::string reason) {
  check.status = status;
  check.reason = std::move(reason);
}

bool prints_failure(const LimitedRun& process) {
  static const RE2 failure(R"(\b(FAIL(ED|URE)?|MISMATCH|[Tt]est [Ff]ailed)\b)", RE2::Latin1);
  return RE2::PartialMatch(process.output, failure) || RE2::PartialMatch(process.errors, failure);
}

void judge_alone(const LimitedRun& process, ProgramCheck& check) {
  if (check.launches == 0) {
    settle(check, PortStatus::unverified,
           fmt::format("it launched no kernel, and {}{}; --run gives it arguments and data",
                       describe_wait_status(process.status), last_words_of(process)));
  } else if (process.status != 0 || prints_failure(process)) {
    settle(check, PortStatus::fail,
           fmt::format("its own check fails: it {}{}", describe_wait_status(process.status),
                       last_words_of(process)));
  } else {
    check.status = PortStatus::pass;
    check.self_check_only = true;
  }
}

void sort_faults(const std::vector<JournalFault>& faults,
                 const std::vector<JournalFault>& original_faults, bool original_ran_in_model,
                 Checked& checked) {
  std::vector<std::string>& notes = checked.check.notes;
  for (const JournalFault& fault : faults) {
    const auto own = std::ranges::find_if(original_faults, [&](const JournalFault& other) {
      return other.kind == fault.kind && other.kernel == fault.kernel;
    });
    if (own != original_faults.end()) {  // Its line is the input's.
      const std::string note = "as in the original, " + text_of(*own);
      if (std::ranges::count(notes, note) == 0) {
        notes.push_back(note);
      }
    } else if (fault.is_tolerated && !original_ran_in_model) {
      notes.push_back(text_of(fault));
    } else {
      checked.faults.push_back(fault);
    }
  }
}

}  // namespace assay::port
