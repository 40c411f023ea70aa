// Which files a unit includes. They are read from its tokens, which needs no compiler and covers
// every branch of an #if.
#pragma once

#include "port/source/project.hpp"

#include <functional>

namespace assay::port {

/// The values of -I, -isystem and -iquote, in the order given.
std::vector<fs::path> include_folders_in(const Command& flags);

/// Gives a file's text, or null if the file is not the project's.
using FindText = std::function<const SourceText*(const fs::path&)>;

/// Gives a file for an include that the unit's flags do not lead to, or an empty path.
using GuessHeader = std::function<fs::path(const Include&)>;

/// The unit's file and all that it includes, of those for which `find_text` has a text.
/// `guess_header` may add to the unit's flags, and later includes are then searched by them.
std::set<std::string> follow_includes(const Unit& unit, const FindText& find_text,
                                      const GuessHeader& guess_header);

}  // namespace assay::port
