#pragma once

#include "base/process.hpp"
#include "harness/kernel_file.hpp"
#include "harness/plan/plan.hpp"

#include <functional>
#include <map>
#include <tuple>

namespace assay {

/// Looks for the smallest input that shows a row's fault, and saves it with a command that repeats
/// it.
class FaultyInputs {
 public:
  using RunCase = std::function<std::vector<Result>(const Case&, const Settings&)>;

  /// Each input gets a folder in `folder`, which is made when the first is saved. With no folder,
  /// none is saved. No command can repeat what a Python caller ran in its own process.
  FaultyInputs(fs::path folder, Settings settings, CompileOptions compile,
               bool gives_commands = true)
      : folder_(std::move(folder)),
        settings_(std::move(settings)),
        compile_(std::move(compile)),
        gives_commands_(gives_commands) {}

  /// Does nothing for a row whose fault no input explains. `device_options` choose the device on
  /// which `run` runs. A variant that fails alike at several shapes shares one saved input.
  void save_for(Result& row, const Case& planned, const Command& device_options,
                const RunCase& run);

 private:
  [[nodiscard]] fs::path unused_folder(const Result& row, InputSet set) const;
  [[nodiscard]] Command command_for(const Result& row, const Case& planned,
                                    const FaultyInput& input, const fs::path& folder,
                                    const Command& device_options) const;
  FaultyInput save(const Result& row, const Case& planned, const Command& device_options,
                   const RunCase& run);

  fs::path folder_;
  Settings settings_;
  CompileOptions compile_;
  bool gives_commands_;
  std::map<std::tuple<std::string, InputSet, Command>, FaultyInput> saved_;
};

}  // namespace assay
