#include "port/syntax/parse.hpp"

#include "base/layout.hpp"
#include "base/shared_library.hpp"
#include "compile/compiler.hpp"

namespace assay::port {
namespace {

ParseFunction* parser() {
  try {
    static auto* const function =
        SharedLibrary(layout::module("syntax-clang")).function<ParseFunction>("assay_parse");
    return function;
  } catch (const Error& error) {
    throw missing(
        "porting reads the source with libclang 19 or later; assay doctor says how to get it. Or "
        "port on another machine and use --resume here ({})",
        error.what());
  }
}

}  // namespace

void require_parser() { parser(); }

ParsedUnit parse_unit(const fs::path& tree, const Unit& unit, Pass pass) {
  const fs::path headers = layout::include_folder() / "assay/lanes";
  Command flags{"-x",
                "hip",
                "--cuda-host-only",
                "-nogpuinc",
                "-nogpulib",
                "-fhip-new-launch-api",
                "-std=c++17",
                "-ferror-limit=0",
                "-fno-spell-checking",
                "-Wno-everything",
                "-Wvla-cxx-extension",
                "-working-directory=" + tree.string(),
                "-isystem",
                headers,
                "-include",
                headers / "model/syntax.hpp",
                "-DASSAY_LANES_WAVE=64",
                "-DASSAY_LANES_MODULE",
                "-D__HIP_PLATFORM_AMD__",
                "-D__HIPCC__",
                "-D__HIP_DEVICE_COMPILE__"};
  if (pass == Pass::nvidia) {
    flags.emplace_back("-D__CUDA_ARCH__=900");
  }
  extend(flags, compile::gcc_header_flags());
  extend(flags, unit.flags);
  const ParseRequest request{tree, unit.file, flags};
  ParsedUnit parsed;
  parser()(&request, &parsed);
  return parsed;
}

}  // namespace assay::port
