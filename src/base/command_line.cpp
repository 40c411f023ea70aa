#include "base/command_line.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <cctype>
#include <optional>

namespace assay {
namespace {

bool needs_no_quotes(unsigned char letter) {
  constexpr std::string_view plain_signs = "+,-./:=@_";
  return std::isalnum(letter) != 0 ||
         plain_signs.find(static_cast<char>(letter)) != std::string::npos;
}

/// Whether a backslash makes `next` literal, within the open `quote` if there is one.
bool backslash_escapes(std::optional<char> quote, char next) {
  if (quote == '"') {
    return next == '"' || next == '\\' || next == '$' || next == '`';
  }
  return !quote;
}

struct ShellWords {
  Command words;
  bool substitutes = false;
};

// wordexp would also expand variables and patterns, and refuses Slurm's constraints such as a|b.
ShellWords read_shell_words(std::string_view text) {
  Command words;
  bool substitutes = false;
  std::optional<char> quote;
  bool is_in_word = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (!quote && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      is_in_word = false;
      continue;
    }
    if (!is_in_word) {
      words.emplace_back();
      is_in_word = true;
    }
    if (letter == quote) {
      quote.reset();
    } else if (!quote && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else if (letter == '\\' && at + 1 < text.size() && backslash_escapes(quote, text[at + 1])) {
      words.back() += text[++at];
    } else {
      substitutes |= quote != '\'' && (letter == '`' || text.substr(at).starts_with("$("));
      words.back() += letter;
    }
  }
  if (quote) {
    throw bad_input("a quotation mark is not closed in: {}", text);
  }
  return {words, substitutes};
}

}  // namespace

std::string shell_text(const Command& command) {
  std::vector<std::string> words;
  for (const std::string& word : command) {
    if (!word.empty() && std::ranges::all_of(word, needs_no_quotes)) {
      words.push_back(word);
    } else {
      words.push_back("'" + replace_all(word, "'", R"('\'')") + "'");
    }
  }
  return join(words, " ");
}

Command split_command(std::string_view text) { return read_shell_words(text).words; }

bool substitutes_a_command(std::string_view text) { return read_shell_words(text).substitutes; }

}  // namespace assay
