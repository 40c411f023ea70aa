#pragma once

#include "base/command_line.hpp"
#include "base/files.hpp"

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace assay {

/// A child in its own process group, so that Ctrl-C reaches Assay alone. The group is killed when
/// the child ends, when this is destroyed, or when Assay ends in any way.
class Process {
 public:
  struct Redirect {
    int from;
    int to;
  };

  /// No shell is involved: arguments stay text. With a `file`, that is what runs, and the
  /// command's first word is only its name.
  Process(const Command& command, const std::vector<Redirect>& redirects,
          const fs::path& folder = {}, const std::map<std::string, std::string>& variables = {},
          const fs::path& file = {});
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  [[nodiscard]] pid_t id() const { return id_; }

  /// The wait status, if the child has ended.
  std::optional<int> poll();
  int wait();
  void kill() const;

 private:
  pid_t id_ = -1;
  std::optional<int> status_;
};

/// "exited with status 3" or "was ended by signal 11 (Segmentation fault)".
std::string describe_wait_status(int status);

struct ProcessOutput {
  bool succeeded = false;
  std::string text;  ///< Standard output and standard error together.
};

ProcessOutput run_process(const Command& command, const fs::path& folder = {});

struct LimitedRun {
  int status = 0;                   ///< The wait status.
  std::optional<std::string> stop;  ///< Why it was killed, such as "did not end within 60 s".
  std::string output;
  std::string errors;
};

/// Runs a user's program, and kills it past the time limit or 256 MiB of output.
LimitedRun run_limited(const Command& command, const fs::path& folder,
                       const std::map<std::string, std::string>& variables, double seconds,
                       const fs::path& file = {}, const fs::path& input = "/dev/null");

struct ForegroundRun {
  int status = 0;  ///< The wait status.
  bool was_interrupted = false;
};

/// Runs a user's program with their terminal and input, and its output on standard error. An
/// interrupt is the program's to act on; a second one kills it.
ForegroundRun run_in_foreground(const Command& command,
                                const std::map<std::string, std::string>& variables = {});

/// The same for a program that stands in for Assay: its output is Assay's. It runs `file`.
ForegroundRun run_in_place(const fs::path& file, const Command& command,
                           const std::map<std::string, std::string>& variables);

/// Ends this process as one with that wait status ended, by the same status or signal.
[[noreturn]] void end_like(int status);

/// Looks a program up on PATH; a name with a slash is taken as a path.
std::optional<fs::path> find_program(const std::string& name);

}  // namespace assay
