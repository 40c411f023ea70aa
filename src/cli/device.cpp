#include "bench/worker/worker.hpp"
#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/output.hpp"
#include "hardware/names.hpp"
#include "hardware/survey.hpp"
#include "record/document.hpp"
#include "report/terminal.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {
namespace {

struct DeviceOptions {
  std::optional<std::string> model;
  std::optional<std::string> from;
  bool topology = false;
  OutputOptions output;
};

DeviceRecord survey(const DeviceOptions& options) {
  const hardware::Catalogue catalogue = hardware::load_catalogue();
  if (options.from) {
    const hardware::Part* model =
        options.model ? hardware::find_parts(catalogue, *options.model, true).front() : nullptr;
    DeviceRecord record = hardware::survey_listing(catalogue, *options.from, model);
    if (options.topology && !record.topology) {
      throw bad_input("{} has no topology; save nvidia-smi topo -m or rocm-smi --showtopo",
                      *options.from);
    }
    return record;
  }
  if (options.model) {
    if (options.topology) {
      throw bad_input("a model has no topology; add --from with a saved one");
    }
    return hardware::survey_model(catalogue, *options.model);
  }

  const Machine machine = Worker("cpu", Settings{}.time_limit_seconds, console_observer().progress)
                              .survey(options.topology);
  if (machine.no_gpu_reason && options.topology) {
    throw missing("there is no topology to measure: {}", *machine.no_gpu_reason);
  }
  DeviceRecord record = hardware::survey_devices(catalogue, machine.devices, machine.topology);
  if (machine.no_gpu_reason) {
    record.notices.push_back(
        fmt::format("no GPU was found: {}. --model and --from need none", *machine.no_gpu_reason));
  }
  return record;
}

}  // namespace

Action add_device(CLI::App& command) {
  const auto options = std::make_shared<DeviceOptions>();
  command.description("Show each GPU and derive its peaks");
  command.add_option("--model", options->model, "Answer from the catalogue, with no GPU")
      ->type_name("NAME");
  command
      .add_option(
          "--from", options->from,
          "Read saved rocminfo, deviceQuery, rocm-smi --showtopo or nvidia-smi topo -m output")
      ->type_name("FILE");
  command.add_flag("--topology", options->topology,
                   "Also show the links between GPUs, and measure copies over them");
  add_output_options(command, options->output);
  command.footer(
      "Examples:\n  assay device --model MI300X\n  assay device --from topo.txt --model A100");
  return [options](const Invocation&) {
    const DeviceRecord record = survey(*options);
    std::ranges::for_each(record.notices, print_message);
    deliver(options->output, document_of(record), report::device_text(record));
    return ExitStatus::done;
  };
}

}  // namespace assay::cli
