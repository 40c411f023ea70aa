#include "base/layout.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace assay::layout {
namespace {

fs::path prefix() { return executable().parent_path().parent_path(); }

}  // namespace

fs::path executable() { return fs::read_symlink("/proc/self/exe"); }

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
