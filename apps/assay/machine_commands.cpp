// The commands about a machine and its hardware.
#include "measuring_options.hpp"

namespace assay::cli {
namespace {

template <class Kind>
JobMaker maker_without_flags(const std::shared_ptr<Kind>& job) {
  return [job](const Command& passed_through) {
    if (!passed_through.empty()) {
      throw bad_input("flags after -- apply to a kernel file, and this command takes none");
    }
    return *job;
  };
}

}  // namespace

JobMaker add_calibrate(CLI::App& command) {
  const auto job = std::make_shared<CalibrateJob>();
  command.description(
      "Measure the timer's bias, and how often verdicts are right, on this machine");
  add_number(command, limits::trials, job->trials,
             "Comparisons of a kernel with itself (default 200); half as many have a 2% slowdown");
  add_sampling_options(command, job->sampling);
  add_execution_options(command, job->execution, job->out);
  command.get_option("--budget")
      ->description("Stop sampling a trial after this long (default 0.15)");
  command.footer("Example:\n  assay calibrate --device cuda:0 --json");

  return maker_without_flags(job);
}

JobMaker add_ceilings(CLI::App& command) {
  const auto job = std::make_shared<CeilingsJob>();
  command.description("Measure what the device can really do, and keep it for later rooflines");
  add_sampling_options(command, job->sampling);
  add_execution_options(command, job->execution, job->out);
  add_spread_options(command, job->slurm, job->resume, job->out,
                     "Measure every GPU of each node that these options ask for, and rank them");
  command.get_option("--budget")
      ->description("Stop sampling a ceiling after this long (default 0.25)");
  command.remove_option(command.get_option("--cache"));  // Each ceiling sets its own.
  command.footer(
      "Examples:\n  assay ceilings --device cuda:0\n  assay ceilings --slurm \"-p gpu --nodes=16 "
      "--gpus-per-node=8\"");
  return maker_without_flags(job);
}

JobMaker add_device(CLI::App& command) {
  const auto job = std::make_shared<DeviceJob>();
  command.description("Show each GPU and derive its peaks");
  add_text(command, "--model", "NAME", job->model, "Answer from the catalogue, with no GPU");
  add_text(command, "--from", "FILE", job->from,
           "Read saved rocminfo, deviceQuery, rocm-smi --showtopo or nvidia-smi topo -m output");
  command.add_flag("--topology", job->topology,
                   "Also show the links between GPUs, and measure copies over them");
  add_output_options(command, job->out);
  command.footer(
      "Examples:\n  assay device --model MI300X\n  assay device --from topo.txt --model A100");
  return maker_of(job);
}

JobMaker add_spec(CLI::App& command) {
  const auto job = std::make_shared<SpecJob>();
  command.description("Take a vendor's claim apart, or set two side by side");
  command.add_option("claims", job->claims, "One or two, each in quotes")
      ->type_name("CLAIM")
      ->required()
      ->take_all();
  add_output_options(command, job->out);
  command.footer(
      "Examples:\n  assay spec 'H100 3958 TFLOPS FP8'\n  assay spec 'H100 1979 TFLOPS FP16' "
      "'MI300X 10.4 PFLOPS FP16'");
  return maker_of(job);
}

JobMaker add_doctor(CLI::App& command) {
  const auto job = std::make_shared<DoctorJob>();
  command.description(
      "Say which devices, compilers and profilers are here, and how to get the others");
  add_output_options(command, job->out);
  command.footer("Example:\n  assay doctor");
  return maker_of(job);
}

}  // namespace assay::cli
