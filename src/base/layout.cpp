#include "base/layout.hpp"

#include <dlfcn.h>

#include "base/error.hpp"
#include "base/job_scope.hpp"
#include "base/process.hpp"
#include "base/text.hpp"

namespace assay::layout {
namespace {

/// The folder above the one that holds this code, so that an installation can be moved.
fs::path find_own_prefix() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&find_own_prefix), &library);
  std::error_code ignored;
  return fs::weakly_canonical(library.dli_fname, ignored).parent_path().parent_path();
}

// It is found at loading, since the library's path may be relative and the working folder change.
const fs::path own_prefix = find_own_prefix();

Command python_worker() {
  // In a wheel the installation lies within the package, and elsewhere the package lies within it.
  const bool is_in_wheel = fs::exists(prefix().parent_path() / "_worker.py");
  const fs::path package =
      is_in_wheel ? prefix().parent_path() : prefix() / "lib" / "python" / "assay";
  if (!fs::exists(package / "_engine.abi3.so")) {
    throw missing(
        "this build has no Python module; install Python's headers and build Assay again, or "
        "install it with pip");
  }
  const std::string python = environment_variable("ASSAY_PYTHON").value_or("python3");
  if (!find_program(python)) {
    throw missing("there is no {} to run Python files with; set ASSAY_PYTHON to your interpreter",
                  python);
  }
  return {python, package / "_worker.py"};
}

}  // namespace

fs::path prefix() {
  const fs::path& given = current_job().context.installation.prefix;
  return given.empty() ? own_prefix : fs::absolute(given);
}

fs::path command_line_program() { return prefix() / "bin" / "assay"; }

fs::path worker_program() { return prefix() / "lib" / "assay" / "assay-worker"; }

Command worker_command(std::string_view role, bool runs_python) {
  Command command = current_job().context.worker.command;
  if (runs_python) {
    command = python_worker();
  } else if (command.empty()) {
    command = {worker_program()};
  }
  extend(command, {std::string(role), prefix()});
  return command;
}

fs::path include_folder() { return prefix() / "include"; }

// Named again with -isystem, the system's own folder would come before the C++ library's, whose
// #include_next would then fail.
std::vector<std::string> include_flags() {
  return {include_folder() == "/usr/include" ? "-I" : "-isystem", include_folder()};
}

fs::path shared_folder() { return prefix() / "share" / "assay"; }

fs::path module(std::string_view name) {
  return prefix() / "lib" / "assay" / fmt::format("{}.so", name);
}

fs::path cache_folder() {
  if (const fs::path& given = current_job().context.installation.cache; !given.empty()) {
    return fs::absolute(given);
  }
  if (const auto folder = environment_variable("ASSAY_CACHE")) {
    return fs::absolute(*folder);
  }
  if (const auto folder = environment_variable("XDG_CACHE_HOME")) {
    return fs::absolute(*folder) / "assay";
  }
  if (const auto home = environment_variable("HOME")) {
    return fs::absolute(*home) / ".cache" / "assay";
  }
  throw missing("there is no folder for compiled kernel files; set ASSAY_CACHE or HOME");
}

}  // namespace assay::layout
