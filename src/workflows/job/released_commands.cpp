#include "workflows/job/released_commands.hpp"

#include "base/layout.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "record/job.hpp"

namespace assay {

Job job_from_arguments(const Command& arguments) {
  constexpr double patience_seconds = 60;
  const std::string name = arguments.empty() ? "" : arguments.front();
  if (name != "bench" && name != "check" && name != "ceilings") {
    throw bad_input("the stored command, '{}', is not one that measures", shell_text(arguments));
  }
  Command command{layout::command_line_program(), print_job_command};
  extend(command, arguments);
  const LimitedRun parser = run_limited(command, {}, {}, patience_seconds);
  if (parser.status != 0 || !parser.output.starts_with('{')) {
    throw bad_input("the stored command, '{}', cannot be run again: {}", shell_text(arguments),
                    trim(parser.errors));
  }
  return value_of<Job>(json_from_text(parser.output));
}

}  // namespace assay
