#include "tools/port/build_files.hpp"

#include "base/text.hpp"
#include "port/translate/translate.hpp"

#include <algorithm>

namespace assay::port {
namespace {

unsigned line_at_offset(std::string_view text, std::size_t offset) {
  return static_cast<unsigned>(std::ranges::count(text.substr(0, offset), '\n') + 1);
}

void note_makefile(const std::string& file, const std::string& text, PortRecord& record) {
  const std::size_t call = lower_case(text).find("nvcc");
  if (call == std::string::npos) {
    return;
  }
  record.findings.push_back(
      {.file = file,
       .line = line_at_offset(text, call),
       .kind = "makefile",
       .cause = "It calls nvcc, and Assay does not translate makefiles.",
       .repair = "Call hipcc instead. The logs hold the commands that Assay compiled with."});
}

void port_cmake_file(const std::string& file, const std::string& text, const Platform& target,
                     const fs::path& folder, PortRecord& record) {
  const std::string translated = translate_cmake(text, target.architecture);
  if (translated == text) {
    return;
  }
  write_file_atomically(folder / file, translated);
  const std::size_t first_change = std::ranges::mismatch(text, translated).in1 - text.begin();
  record.findings.push_back({.file = file,
                             .line = line_at_offset(text, first_change),
                             .kind = "cmake",
                             .breaks = true,
                             .fixed = true,
                             .cause = "It builds with CMake's CUDA language.",
                             .repair = "Use the HIP language and CMAKE_HIP_ARCHITECTURES."});
}

}  // namespace

void port_build_files(const ProjectInput& input, const Platform& target, const fs::path& folder,
                      PortRecord& record) {
  for (const std::string& file : input.other_files) {
    if (lower_case(file).ends_with("makefile")) {
      note_makefile(file, read_file(input.root / file), record);
    } else if (is_cmake_file(file)) {
      port_cmake_file(file, read_file(input.root / file), target, folder, record);
    }
  }
}

}  // namespace assay::port
