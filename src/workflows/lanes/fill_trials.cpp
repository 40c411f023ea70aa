#include "workflows/lanes/fill_trials.hpp"

#include "lanes/protocol.hpp"

#include <fmt/core.h>

#include <fstream>
#include <set>
#include <thread>

namespace assay {
namespace {

using lanes::FaultKind;
namespace protocol = lanes::protocol;

// Zero shows a sum that the huge values absorb, NaN a product with zero, and the last a maximum.
constexpr std::array<std::uint8_t, 3> other_fills{0, protocol::nan_fill, protocol::large_fill};

// Each line that is tried alone costs up to three runs.
constexpr std::size_t max_lines_tried_alone = 8;

bool is_suspect(const lanes::Finding& finding) {
  return finding.kind == FaultKind::possible_uninitialised_read;
}

/// A file can be read again. What came through a pipe or from a terminal is gone.
fs::path input_of_trials() {
  const fs::path own = "/proc/self/fd/0";
  std::error_code ignored;
  return fs::is_regular_file(own, ignored) ? own : "/dev/null";
}

/// A trial took another path than the first run, and never came to an unwritten read.
struct Unrepeatable : std::exception {};

struct Trial {
  std::uint8_t fill = protocol::usual_fill;
  std::optional<std::string> place;
  bool uses_one_core = true;
};

/// A byte that is the fill in both runs has only been copied.
bool differ(std::string_view usual, std::string_view other, std::uint8_t fill) {
  const auto is_unaffected = [=](std::uint8_t one, std::uint8_t another) {
    return one == another || (one == protocol::usual_fill && another == fill);
  };
  return !std::ranges::equal(usual, other, is_unaffected);
}

class FillTrials {
 public:
  /// A program that copies nothing back is judged by its device memory.
  FillTrials(const ModelProgram& program, const std::string& first_results)
      : program_(program), wants_device_memory_(first_results.empty()), usual_(first_results) {}

  /// The places of the reads that change a result. Nothing if the program does not repeat itself,
  /// or its results are past the limit.
  std::optional<std::set<std::string>> find_culprits(
      const std::vector<lanes::Finding>& suspects) try {
    if (!wants_device_memory_ && !depends_on_fill({.uses_one_core = false})) {
      return no_culprits();
    }
    // The order of atomics on several cores may be all that made the difference.
    const RunFiles files;
    usual_ = results_of({}, files);
    const std::size_t reads = std::ranges::count_if(files.findings(), is_suspect);
    if (!depends_on_fill({})) {
      return no_culprits();
    }
    std::set<std::string> culprits = try_alone(suspects, reads <= suspects.size());
    // This comes last, so that a program that is seeded by the clock shows it.
    const bool is_repeatable = results_of({}, RunFiles()) == usual_;
    return is_repeatable ? std::optional(culprits) : std::nullopt;
  } catch (const Unrepeatable&) {
    return std::nullopt;
  }

 private:
  [[nodiscard]] std::optional<std::set<std::string>> no_culprits() const {
    if (usual_.size() >= protocol::max_result_bytes) {
      return std::nullopt;
    }
    return std::set<std::string>();
  }

  /// If none is enough alone, it takes them all. A read that a race explains is no suspect, though
  /// it may be what depends on the fill; `are_all_reads` is false then.
  [[nodiscard]] std::set<std::string> try_alone(const std::vector<lanes::Finding>& suspects,
                                                bool are_all_reads) const {
    std::set<std::string> all;
    for (const lanes::Finding& suspect : suspects) {
      all.insert(suspect.actor.place());
    }
    if ((are_all_reads && all.size() == 1) || all.size() > max_lines_tried_alone) {
      return all;
    }
    std::set<std::string> culprits = all;
    std::erase_if(culprits,
                  [&](const std::string& place) { return !depends_on_fill({.place = place}); });
    return culprits.empty() && are_all_reads ? all : culprits;
  }

  [[nodiscard]] bool depends_on_fill(Trial trial) const {
    return std::ranges::any_of(other_fills, [&](std::uint8_t fill) {
      trial.fill = fill;
      return differ(usual_, results_of(trial, RunFiles()), fill);
    });
  }

  [[nodiscard]] std::string results_of(const Trial& trial, const RunFiles& files) const {
    std::map<std::string, std::string> variables = files.variables_for(program_);
    variables[protocol::fill_variable] = std::to_string(trial.fill);
    if (trial.place) {
      variables[protocol::fill_place_variable] = *trial.place;
    }
    if (trial.uses_one_core) {
      variables[protocol::one_core_variable] = "1";
    }
    if (wants_device_memory_) {
      variables[protocol::device_results_variable] = "1";
    }
    if (!usual_.empty()) {
      variables[protocol::result_bytes_variable] = std::to_string(usual_.size());
    }
    // A loop whose bound was never written may not end.
    const double seconds = 10 + 4 * program_.seconds * std::thread::hardware_concurrency();
    run_limited(program_.command, {}, variables, seconds, program_.file, input_of_trials());
    if (std::ranges::none_of(files.findings(), is_suspect)) {
      throw Unrepeatable();
    }
    return files.results();
  }

  const ModelProgram& program_;
  bool wants_device_memory_;
  std::string usual_;  ///< The results with the usual fill.
};

}  // namespace

RunFiles::RunFiles() {
  std::ofstream(findings_).close();
  std::ofstream(results_).close();
}

std::map<std::string, std::string> RunFiles::variables_for(const ModelProgram& program) const {
  return {{protocol::findings_variable, findings_},
          {protocol::results_variable, results_},
          {protocol::limit_variable, std::to_string(program.check_mib)}};
}

std::vector<lanes::Finding> RunFiles::findings() const {
  return protocol::decode(read_file(findings_));
}

void settle_unwritten_reads(const ModelProgram& program, const std::string& first_results,
                            lanes::SortedFindings& findings, const Observer& observer) {
  std::vector<lanes::Finding> suspects;
  std::ranges::copy_if(findings.warnings, std::back_inserter(suspects), is_suspect);
  if (suspects.empty()) {
    return;
  }
  observer.progress(fmt::format("{} reads unwritten memory; trying other values there",
                                suspects.front().actor.place()));
  const auto culprits = FillTrials(program, first_results).find_culprits(suspects);
  observer.progress("");
  if (!culprits) {
    return;
  }
  std::erase_if(findings.warnings, is_suspect);
  for (lanes::Finding& suspect : suspects) {
    if (culprits->contains(suspect.actor.place())) {
      suspect.kind = FaultKind::uninitialised_read;
      findings.faults.push_back(std::move(suspect));
    }
  }
}

}  // namespace assay
