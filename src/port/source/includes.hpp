// Which files a unit includes, read from its tokens: so in every branch, and with no compiler.
#pragma once

#include "port/source/project.hpp"

#include <functional>

namespace assay::port {

/// The values of the flags that name a folder of headers, or with `option` that option's.
std::vector<fs::path> paths_in(const Command& flags, std::string_view option = "");

/// Gives a file's text, or null if it is not the project's.
using FindText = std::function<const SourceText*(const fs::path&)>;

/// May name a file for an include that leads to none.
using GuessHeader = std::function<fs::path(const Include&)>;

std::set<std::string> follow_includes(const Unit& unit, const FindText& find,
                                      const GuessHeader& miss);

}  // namespace assay::port
