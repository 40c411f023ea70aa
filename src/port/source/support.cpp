#include "port/source/support.hpp"

#include "base/layout.hpp"
#include "base/text.hpp"

#include <fmt/core.h>

namespace assay::port {

std::string support_header(std::string_view name) {
  return read_file(layout::include_folder() / "assay/port" / name);
}

Edit include_support(const SourceText& source, std::string_view name) {
  // Both paths start at the project's root, for which "/" stands here.
  const fs::path root = "/";
  const fs::path source_folder = (root / source.file()).parent_path();
  const fs::path header = (root / support_folder / name).lexically_relative(source_folder);
  return source.add_directive(fmt::format("#include \"{}\"", header.string()));
}

Files with_support(Files files) {
  for (const fs::path& header : fs::directory_iterator(layout::include_folder() / "assay/port")) {
    const std::string file = support_folder / header.filename();
    const bool is_included =
        std::ranges::any_of(files, [&](const auto& entry) { return contains(entry.second, file); });
    if (is_included) {
      files.try_emplace(file, read_file(header));
    }
  }
  // textures.h includes its neighbour without the folder's name, which the search above misses.
  if (files.contains(fs::path(support_folder) / "textures.h")) {
    files.try_emplace(fs::path(support_folder) / "texture_objects.h",
                      support_header("texture_objects.h"));
  }
  return files;
}

}  // namespace assay::port
