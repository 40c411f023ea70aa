#pragma once

#include "base/error.hpp"
#include "base/process.hpp"

#include <functional>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace assay::cli {

struct Invocation {
  Command typed;           ///< The whole command line, for the record.
  Command passed_through;  ///< What followed "--".
};

/// Runs a command whose options have been parsed.
using Action = std::function<ExitStatus(const Invocation&)>;

/// Each declares a command's options on `command`.
Action add_amdahl(CLI::App& command);
Action add_bench(CLI::App& command);
Action add_bundle(CLI::App& command);
Action add_calibrate(CLI::App& command);
Action add_ceilings(CLI::App& command);
Action add_check(CLI::App& command);
Action add_compare(CLI::App& command);
Action add_device(CLI::App& command);
Action add_doctor(CLI::App& command);
Action add_explain(CLI::App& command);
Action add_port(CLI::App& command);
Action add_profile(CLI::App& command);
Action add_redact(CLI::App& command);
Action add_report(CLI::App& command);
Action add_run(CLI::App& command);
Action add_spec(CLI::App& command);
Action add_verify(CLI::App& command);
Action add_versus(CLI::App& command);

}  // namespace assay::cli
