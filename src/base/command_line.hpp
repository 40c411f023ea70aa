// A command as a list of words, and as the text that a POSIX shell would take.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace assay {

using Command = std::vector<std::string>;

inline void extend(Command& command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
}

/// The command as it would be typed in a POSIX shell.
std::string shell_text(const Command& command);

/// Splits text into words by a POSIX shell's quotes and backslashes, so it undoes shell_text.
/// Nothing is expanded or run: `$HOME`, `*` and `|` stay text. Throws if a quote is left open.
Command split_command(std::string_view text);

/// Whether a shell would run `$(...)` or backquotes in it, which split_command leaves as text.
bool substitutes_a_command(std::string_view text);

}  // namespace assay
