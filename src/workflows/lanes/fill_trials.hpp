// Decides whether a read of unwritten memory matters. A value that is only copied, or is padding,
// does not. So the program runs again with other values there, and what reaches its host is
// compared.
#pragma once

#include "base/process.hpp"
#include "lanes/findings.hpp"

#include <assay/api/context.hpp>

namespace assay {

/// A program that has been built for the lane model.
struct ModelProgram {
  fs::path file;
  Command command;
  std::size_t check_mib = 0;
  double seconds = 0;  ///< What its first run took.
};

/// The files that the runtime writes in one run.
class RunFiles {
 public:
  RunFiles();

  [[nodiscard]] std::map<std::string, std::string> variables_for(const ModelProgram& program) const;
  [[nodiscard]] std::vector<lanes::Finding> findings() const;
  [[nodiscard]] std::string results() const { return read_file(results_); }

 private:
  TemporaryFolder folder_;
  fs::path findings_ = folder_.path() / "findings";
  fs::path results_ = folder_.path() / "results";
};

/// Each possible uninitialised read becomes a fault if it changes a result, and is dropped if it
/// does not. It stays a warning if the trials cannot tell.
void settle_unwritten_reads(const ModelProgram& program, const std::string& first_results,
                            lanes::SortedFindings& findings, const Observer& observer);

}  // namespace assay
