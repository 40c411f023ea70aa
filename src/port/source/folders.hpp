#pragma once

#include "base/files.hpp"
#include "port/source/text.hpp"

#include <vector>

namespace assay::port {

/// A project's files, in order: not those of hidden folders, build folders, earlier ports or
/// `skipped`. Throws past 100,000 files or 2 GiB.
std::vector<fs::path> list_files(const fs::path& folder, const fs::path& skipped = {});

/// The copy is the user's to write, and its folder is made.
void copy_to(const fs::path& file, const fs::path& copy);
void copy_folder(const fs::path& folder, const fs::path& copy);

void write_files(const fs::path& folder, const Files& files);

}  // namespace assay::port
