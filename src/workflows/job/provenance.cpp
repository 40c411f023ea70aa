#include "workflows/job/provenance.hpp"

#include "base/build_info.hpp"
#include "base/host.hpp"
#include "base/layout.hpp"
#include "base/text.hpp"
#include "compile/linked_files.hpp"

#include <algorithm>

namespace assay {
namespace {

std::pair<const char*, const char*> compiler_and_flags_for(const DeviceInfo& device) {
  if (!device.is_gpu()) {
    return {build_info::host_compiler, build_info::host_flags};
  }
  return device.is_nvidia() ? std::pair{build_info::cuda_compiler, build_info::cuda_flags}
                            : std::pair{build_info::hip_compiler, build_info::hip_flags};
}

Source built_in_source(const DeviceInfo& device) {
  const auto [compiler, flags] = compiler_and_flags_for(device);
  const std::string commit = build_info::git_commit;
  return {.path = built_in_path,
          .sha256 = build_info::kernels_sha256,
          .git_commit = commit.empty() ? std::nullopt : std::optional(commit),
          .git_dirty = build_info::git_dirty,
          .compiler = compiler,
          .flags = split(flags, " ")};
}

}  // namespace

void add_git_state(Source& source) {
  const fs::path folder = fs::path(source.path).parent_path();
  if (!find_program("git")) {
    return;
  }
  const ProcessOutput head = run_process({"git", "rev-parse", "--show-toplevel", "HEAD"}, folder);
  const std::vector<std::string> lines = split(head.text, "\n");
  if (!head.succeeded || lines.size() != 2) {
    return;
  }
  source.git_commit = lines[1];
  Command status{"git",
                 "--literal-pathspecs",
                 "--no-optional-locks",
                 "status",
                 "--porcelain",
                 "--ignored",
                 "--",
                 source.path};
  for (const FileHash& header : source.headers) {
    if (is_within(header.path, lines[0])) {
      status.push_back(header.path);
    }
  }
  for (const FileHash& file : source.linked) {
    // Objects and libraries are built, so git is not expected to track them.
    if (compile::is_further_source(file.path) && is_within(file.path, lines[0])) {
      status.push_back(file.path);
    }
  }
  source.git_dirty = !run_process(status, folder).text.empty();
}

Environment describe_machine(const std::optional<DeviceInfo>& device, const Command& command) {
  return {.assay_version = build_info::version,
          .os = host::operating_system(),
          .cpu = host::processor_name(),
          .devices = device ? std::vector{*device} : std::vector<DeviceInfo>(),
          .command = shell_text(command),
          .started = host::utc_now()};
}

Environment describe_environment(const DeviceInfo& device, const Command& command) {
  Environment environment = describe_machine(device, command);
  environment.sources = {built_in_source(device)};
  return environment;
}

Source describe_source(const compile::Compilation& job, const compile::CompiledModule& module) {
  Source source{.path = job.source, .compiler = job.compiler.version, .flags = job.recipe.flags};
  source.linked = module.linked;
  source.compiler_output = module.warnings;
  source.flags.insert(source.flags.end(), job.recipe.link_inputs.begin(),
                      job.recipe.link_inputs.end());
  const std::array system_folders{fs::path("/usr/include"), fs::path("/usr/lib"),
                                  fs::canonical(layout::include_folder() / "assay"),
                                  fs::canonical(job.compiler.path).parent_path().parent_path()};
  for (const FileHash& input : module.inputs) {
    if (input.path == job.source) {
      source.sha256 = input.sha256;
    } else if (std::ranges::none_of(system_folders, [&](const fs::path& folder) {
                 return is_within(input.path, folder);
               })) {
      source.headers.push_back(input);
    }
  }
  add_git_state(source);
  return source;
}

}  // namespace assay
