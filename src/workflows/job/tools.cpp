#include "workflows/job/tools.hpp"

#include "base/layout.hpp"
#include "base/process.hpp"
#include "base/shared_library.hpp"

namespace assay {

const Tools& load_tools() {
  const fs::path library = layout::module("tools");
  // scripts/build leaves this link to itself in a tree that it has built only for bench.
  const fs::path builder = layout::prefix() / "build-the-rest";
  std::error_code ignored;
  if (!fs::exists(library, ignored) && fs::exists(builder, ignored)) {
    run_in_foreground({builder});
  }
  if (!fs::exists(library, ignored)) {
    throw missing("{} is not there; build the target assay_modules, or install Assay again",
                  library.string());
  }
  return *SharedLibrary(library).function<ToolsEntry>("assay_tools")();
}

}  // namespace assay
