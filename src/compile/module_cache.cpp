#include "compile/module_cache.hpp"

#include "base/cache_entry.hpp"
#include "base/descriptor.hpp"
#include "base/interrupt.hpp"
#include "base/json.hpp"
#include "base/text.hpp"
#include "compile/depfile.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <map>
#include <thread>

namespace assay::compile {
namespace {

/// Hashes by path.
using Manifest = std::map<std::string, std::string>;

/// Everything but file contents that decides what the compiler makes.
std::string key_of(const Compilation& job) {
  Json key{job.source.string(),  job.folder.string(), job.compiler.path.string(),
           job.compiler.version, job.recipe.flags,    job.recipe.link_inputs};
  for (const char* variable :
       {"CPATH", "CPLUS_INCLUDE_PATH", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"}) {
    key.push_back(environment_variable(variable).value_or(""));
  }
  return sha256(to_text(key)).substr(0, 32);
}

/// Keeps two runs of the same file from compiling into one folder at once.
Descriptor lock_folder(const fs::path& folder) {
  Descriptor lock(open((folder / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666));
  if (!lock) {
    throw missing("cannot write in {}: {}; set ASSAY_CACHE to another folder", folder.string(),
                  errno_text());
  }
  while (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw_if_interrupted();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return lock;
}

std::optional<Manifest> current_manifest(const fs::path& path) {
  try {
    const auto manifest = Json::parse(read_file(path)).get<Manifest>();
    const bool is_current = std::ranges::all_of(
        manifest, [](const auto& entry) { return sha256(read_file(entry.first)) == entry.second; });
    return is_current && !manifest.empty() ? std::optional(manifest) : std::nullopt;
  } catch (const std::exception&) {
    return std::nullopt;  // No entry, a damaged one, or a header that is gone: compile again.
  }
}

/// The files that the compiler read: sources, headers, and files of further flags.
std::vector<fs::path> inputs_of(const Compilation& job, const fs::path& depfile) {
  std::vector<fs::path> inputs{job.source};
  for (const std::string& file : parse_depfile(read_file(depfile))) {
    inputs.push_back(job.folder / file);
  }
  for (const std::string& flag : job.recipe.flags) {
    const fs::path file = job.folder / (flag.starts_with('@') ? flag.substr(1) : flag);
    if (std::error_code ignored; fs::is_regular_file(file, ignored)) {
      inputs.push_back(file);
    }
  }
  return inputs;
}

}  // namespace

std::string run_compiler(const Compilation& job, const Command& arguments, const char* outcome) {
  Command command{job.compiler.path};
  for (const Command& words : {job.compiler.own_flags, job.recipe.flags, arguments}) {
    command.insert(command.end(), words.begin(), words.end());
  }
  const ProcessOutput output = run_process(command, job.folder);
  if (!output.succeeded) {
    throw bad_input("{} does not {}:\n{}\nThe command was: {}", job.source.string(), outcome,
                    trim(output.text), shell_text(command));
  }
  return output.text;
}

CompiledModule compile_module(const Compilation& job, const fs::path& cache,
                              const std::function<void()>& on_compile) {
  const fs::path folder = cache / "modules" / key_of(job);
  make_folder(folder, "set ASSAY_CACHE to another");
  const Descriptor lock = lock_folder(folder);
  const fs::path manifest_path = folder / "manifest.json";
  const fs::path object = folder / "module.o";
  CompiledModule module{.path = folder / "module.so"};

  std::optional<Manifest> manifest = current_manifest(manifest_path);
  const bool is_cached = manifest && is_sealed(object) && is_sealed(module.path);
  const fs::path log = folder / "compile.log";
  module.warnings = is_cached && fs::exists(log) ? read_file(log) : "";
  bool is_settled = true;
  if (!manifest || !is_cached) {
    on_compile();
    fs::remove(manifest_path);
    const auto started = fs::file_time_type::clock::now();
    const fs::path depfile = folder / "module.d";
    const char* language =
        std::array{"c++", "cu", "hip"}.at(static_cast<int>(job.compiler.language));
    module.warnings = run_compiler(
        job, {"-MD", "-MF", depfile, "-c", "-x", language, job.source, "-o", object}, "compile");
    seal(object);
    write_file_atomically(log, module.warnings);
    manifest.emplace();
    for (const fs::path& input : inputs_of(job, depfile)) {
      // A name that the compiler's escaping garbled, or a file saved while it ran, would let a
      // stale module pass for a fresh one.
      std::error_code error;
      const auto saved = fs::last_write_time(input, error);
      is_settled = is_settled && !error && saved < started;
      if (!error) {
        (*manifest)[fs::canonical(input)] = sha256(read_file(input));
      }
    }
  }
  // Libraries are not tracked, so a file that names any is linked every time.
  if (!is_cached || !job.recipe.link_inputs.empty()) {
    const fs::path partial = folder / "module.partial";
    Command arguments{"-shared", object, "-o", partial, "-Xlinker", "--no-undefined"};
    arguments.insert(arguments.end(), job.recipe.link_inputs.begin(), job.recipe.link_inputs.end());
    module.warnings += run_compiler(job, arguments, "link");
    fs::rename(partial, module.path);
    seal(module.path);
  }
  if (!is_cached && is_settled) {
    write_file_atomically(manifest_path, to_text(*manifest));
  }
  for (const auto& [path, hash] : *manifest) {
    module.inputs.push_back({path, hash});
  }
  return module;
}

}  // namespace assay::compile
