#include "compile/driver.hpp"

#include "base/text.hpp"
#include "compile/depfile.hpp"

namespace assay::compile {
namespace {

Command key_of(const Step& step) {
  Command key = step.command;
  extend(key, step.key);
  if (step.preprocessed_text) {
    key.push_back(sha256(*step.preprocessed_text));
  }
  for (const char* variable :
       {"CPATH", "CPLUS_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"}) {
    key.push_back(environment_variable(variable).value_or(""));
  }
  return key;
}

/// Returns whether the hashes are surely of what the tool read. They are not if a file was saved
/// while it ran, or if the compiler's escaping has garbled a name.
bool hash_inputs(const std::vector<fs::path>& inputs, fs::file_time_type started,
                 HashesByPath& hashes) {
  bool is_settled = true;
  for (const fs::path& input : inputs) {
    std::error_code error;
    if (!fs::is_regular_file(input, error)) {
      is_settled = false;
      continue;
    }
    hashes[input] = sha256(read_file(input));
    is_settled = is_settled && fs::last_write_time(input, error) < started;
  }
  return is_settled;
}

StepResult fill_slot(const CacheSlot& slot, const Step& step) {
  const TemporaryFolder scratch;
  const fs::path product = scratch.path() / step.product_name;
  const fs::path depfile = scratch.path() / "headers.d";
  Command command = step.command;
  if (step.preprocessed_text) {
    const fs::path source = scratch.path() / "source.ii";
    write_file_atomically(source, *step.preprocessed_text);
    command.push_back(source);
  }
  if (step.tracks_headers) {
    extend(command, {"-MD", "-MF", depfile});
  }
  extend(command, {"-o", product});

  const auto started = fs::file_time_type::clock::now();
  const ProcessOutput run = run_tool(command, step.folder);
  if (!run.succeeded) {
    return {.output = run.text};
  }
  std::vector<fs::path> inputs = step.inputs;
  if (step.tracks_headers) {
    for (const std::string& header : parse_depfile(read_file(depfile))) {
      inputs.push_back(step.folder / header);
    }
  }
  CacheEntry entry{run.text};
  const bool is_settled = hash_inputs(inputs, started, entry.inputs);
  slot.store(read_file(product),
             is_settled && step.is_reusable ? std::optional(entry) : std::nullopt);
  return {true, slot.file(), entry.output, entry.inputs};
}

}  // namespace

ProcessOutput run_tool(const Command& command, const fs::path& folder) {
  Command in_english{"env", "LC_ALL=C"};
  extend(in_english, command);
  return run_process(in_english, folder);
}

StepResult run_step(const Step& step, const fs::path& cache, const std::function<void()>& on_run) {
  const CacheSlot slot(cache, key_of(step), step.product_name);
  std::optional<CacheEntry> entry = slot.find();
  Descriptor lock;
  if (!entry) {
    lock = slot.lock();
    entry = slot.find();  // The run that held the lock may have made it.
  }
  if (entry) {
    return {true, slot.file(), entry->output, entry->inputs};
  }
  if (on_run) {
    on_run();
  }
  return fill_slot(slot, step);
}

}  // namespace assay::compile
