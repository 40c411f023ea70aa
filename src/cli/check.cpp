#include "cli/kernel_runs.hpp"
#include "cli/values.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {

Action add_check(CLI::App& command) {
  const auto options = std::make_shared<BenchOptions>();
  Settings& settings = options->run.session.settings;
  settings.check_only = true;
  command.description("Check kernels, and time nothing");
  add_kernel_options(command, *options);
  const auto choose_set = [&settings](const std::string& name) {
    settings.input_set = input_set_named(name);
    if (!settings.input_set) {
      throw bad_input("--input-set takes one of {}, not '{}'", join(names_of<InputSet>(), ", "),
                      name);
    }
  };
  command
      .add_option_function<std::string>("--input-set", choose_set, "Check on this input set alone")
      ->type_name("NAME");
  const auto choose_folder = [&settings](const std::string& folder) {
    if (std::error_code ignored; !fs::is_directory(folder, ignored)) {
      throw bad_input("--inputs takes a folder with a .npy file for each input, and {} is none",
                      folder);
    }
    settings.inputs = fs::absolute(folder);
    settings.input_set = settings.input_set.value_or(InputSet::random);
  };
  command
      .add_option_function<std::string>(
          "--inputs", choose_folder,
          "Take that set's values from NAME.npy in this folder, for each input NAME")
      ->type_name("DIR");
  add_device_options(command, options->run);
  add_shard_options(command, *options);
  command.footer(
      "Flags after -- go to the compiler.\n\nExamples:\n"
      "  assay check examples/saxpy.cu\n"
      "  assay check mine.cu --strict --sanitize --json\n"
      "  assay check reduce --dims 1e6 --input-set large-mean");
  return kernel_run_action(command, options);
}

}  // namespace assay::cli
