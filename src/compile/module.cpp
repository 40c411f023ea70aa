#include "compile/module.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "compile/driver.hpp"
#include "compile/linked_files.hpp"

#include <utility>

namespace assay::compile {
namespace {

Command command_with(const Compilation& job, const Command& arguments) {
  Command command{job.compiler.path};
  extend(command, job.compiler.own_flags);
  extend(command, job.recipe.flags);
  extend(command, arguments);
  return command;
}

Error failure_to(const char* verb, const fs::path& source, const Command& command,
                 const std::string& output) {
  return bad_input("{} does not {}:\n{}\nThe command was: {}", source.string(), verb, trim(output),
                   shell_text(command));
}

/// A further source of host code is left to the compiler, which goes by its extension.
Command language_flags(const Compilation& job, const fs::path& source) {
  const bool is_gpu_code = language_of(source) != Language::cxx;
  if (source != job.source && !is_gpu_code) {
    return {};
  }
  switch (job.compiler.language) {
    case Language::cuda: return {"-x", "cu"};
    case Language::hip: return {"-x", "hip"};
    case Language::cxx: break;
  }
  if (source != job.source) {
    throw bad_input("{} is GPU code, but {} is compiled as host code; rename that to .cu or .hip",
                    source.string(), job.source.string());
  }
  return {"-x", "c++"};
}

/// With the files that the flags name, such as @FILE, among its inputs.
Step step_with(const Compilation& job, const Command& arguments) {
  Step step{.command = command_with(job, arguments),
            .folder = job.folder,
            .key = {job.compiler.version, job.folder}};
  for (const std::string& flag : job.recipe.flags) {
    const fs::path file = job.folder / (flag.starts_with('@') ? flag.substr(1) : flag);
    if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
      step.inputs.push_back(file);
    }
  }
  return step;
}

StepResult compile_source(const Compilation& job, const fs::path& source, const fs::path& cache,
                          const std::function<void()>& on_compile) {
  Command arguments = language_flags(job, source);
  extend(arguments, {"-c", source});
  Step step = step_with(job, arguments);
  step.inputs.push_back(source);
  step.tracks_headers = true;
  StepResult object = run_step(step, cache, on_compile);
  if (!object.succeeded) {
    throw failure_to("compile", source, step.command, object.output);
  }
  return object;
}

}  // namespace

std::string run_compiler(const Compilation& job, const Command& arguments) {
  const Command command = command_with(job, arguments);
  const ProcessOutput output = run_tool(command, job.folder);
  if (!output.succeeded) {
    throw failure_to("compile", job.source, command, output.text);
  }
  return output.text;
}

CompiledModule compile_module(const Compilation& job, const fs::path& cache,
                              const std::function<void()>& on_compile) {
  CompiledModule module{.linked = hash_linked_files(job.recipe, job.folder)};
  Step link = step_with(job, {"-shared", "-Xlinker", "--no-undefined"});
  link.product_name = "module.so";

  bool has_compiled = false;
  const std::function<void()> on_first_compile = [&] {
    if (!std::exchange(has_compiled, true)) {
      on_compile();
    }
  };
  HashesByPath inputs;
  const auto add_source = [&](const fs::path& source) {
    const StepResult object = compile_source(job, source, cache, on_first_compile);
    module.warnings += object.output;
    link.command.push_back(object.product);
    link.inputs.push_back(object.product);
    for (const auto& [path, hash] : object.inputs) {
      if (source == job.source || path != source) {  // A further source is among the linked.
        inputs[fs::weakly_canonical(path)] = hash;
      }
    }
  };
  add_source(job.source);
  for (const std::string& input : job.recipe.link_inputs) {
    if (is_further_source(input)) {
      add_source(input);
    } else {
      // A library may be the system's, or may name other files, as a linker script does.
      link.is_reusable = false;
      link.command.push_back(input);
    }
  }

  const StepResult linked = run_step(link, cache);
  if (!linked.succeeded) {
    throw failure_to("link", job.source, link.command, linked.output);
  }
  module.path = linked.product;
  module.warnings += linked.output;
  for (const auto& [path, hash] : inputs) {
    module.inputs.push_back({path, hash});
  }
  return module;
}

}  // namespace assay::compile
