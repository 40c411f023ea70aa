#pragma once

#include <assay/api/job.hpp>
#include "base/command_line.hpp"

#include <functional>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace assay::cli {

/// Gives the job of a command whose options have been parsed, from the words that followed "--".
using JobMaker = std::function<Job(const Command& passed_through)>;

/// Each declares a command's options on `command`.
JobMaker add_amdahl(CLI::App& command);
JobMaker add_bench(CLI::App& command);
JobMaker add_bundle(CLI::App& command);
JobMaker add_calibrate(CLI::App& command);
JobMaker add_ceilings(CLI::App& command);
JobMaker add_check(CLI::App& command);
JobMaker add_compare(CLI::App& command);
JobMaker add_device(CLI::App& command);
JobMaker add_doctor(CLI::App& command);
JobMaker add_explain(CLI::App& command);
JobMaker add_port(CLI::App& command);
JobMaker add_profile(CLI::App& command);
JobMaker add_redact(CLI::App& command);
JobMaker add_report(CLI::App& command);
JobMaker add_spec(CLI::App& command);
JobMaker add_tune(CLI::App& command);
JobMaker add_verify(CLI::App& command);
JobMaker add_versus(CLI::App& command);

/// assay run is no job: this process becomes the user's program, so what it returns never does.
JobMaker add_run(CLI::App& command);

}  // namespace assay::cli
