#include "port/verify/command.hpp"

#include "base/input.hpp"
#include "base/text.hpp"
#include "port/source/folders.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace assay::port {
namespace {

bool is_compiled_program(const fs::path& file) {
  std::error_code ignored;
  return fs::is_regular_file(file, ignored) && Input(file).pending().starts_with("\177ELF");
}

/// A folder that holds the project, the user or the output is no data.
std::optional<fs::path> find_data(const fs::path& name, const fs::path& input,
                                  const fs::path& data) {
  const std::array surroundings{input, fs::current_path(), fs::absolute(data)};
  for (const fs::path& base : {input, fs::current_path()}) {
    std::error_code ignored;
    fs::path found = fs::canonical(base / name, ignored);
    if (!found.empty() && std::ranges::none_of(surroundings, [&](const fs::path& inner) {
          return is_within(inner, found);
        })) {
      return found;
    }
  }
  return std::nullopt;
}

}  // namespace

std::string gather_data(const std::string& typed, const fs::path& input_folder,
                        const fs::path& copied_folder, const fs::path& data) {
  static const RE2 word(R"re(([\s=<>;|&(]*)('[^']*'|"[^"$`]*"|[^\s=<>;|&()]+|.))re", RE2::Latin1);
  std::string command;
  std::string before;
  std::string text;
  int gathered = 0;
  for (re2::StringPiece rest(typed); RE2::Consume(&rest, word, &before, &text);
       command += before + text) {
    const bool is_quoted = text.size() > 1 && (text.front() == '"' || text.front() == '\'');
    const fs::path name =
        fs::path(is_quoted ? text.substr(1, text.size() - 2) : text).lexically_normal();
    std::error_code ignored;
    const bool is_outside = !name.empty() && *name.begin() == "..";
    if (name.empty() || name.is_absolute() ||
        (!is_outside && fs::exists(copied_folder / name, ignored))) {
      continue;
    }
    const auto found = find_data(name, input_folder, data);
    if (!found || (command.empty() && is_compiled_program(*found))) {
      continue;
    }
    // One that lies within the working folder keeps its name, which the program may print.
    const fs::path copy =
        is_outside ? data / std::to_string(++gathered) / found->filename() : copied_folder / name;
    (fs::is_directory(*found) ? copy_folder : copy_to)(*found, copy);
    if (is_outside) {
      text = fmt::format("\"${}\"/{}", data_variable, shell_text({copy.lexically_relative(data)}));
    }
  }
  return command;
}

std::string command_for(const std::string& gathered, const std::string& name,
                        const fs::path& folder, const Project& project) {
  static const RE2 placeholder(R"(\{(program|exe|bin|binary)?\})", RE2::Latin1);
  static const RE2 parts(R"((?s)(\s*(?:\w+=\S*\s+)*)(\S*)(.*))", RE2::Latin1);
  std::string program = shell_text({"./" + name});
  std::string settings;
  std::string first;
  std::string rest;
  if (std::string command = gathered; RE2::GlobalReplace(&command, placeholder, "\1") > 0) {
    return replace_all(command, "\1", program);
  }
  RE2::FullMatch(gathered, parts, &settings, &first, &rest);
  const std::string named = fs::path(first).filename();
  if (named != name && std::ranges::count(project.programs, named, &Program::name) > 0) {
    return program;  // The command is another program's.
  }
  const bool is_file = fs::is_regular_file(folder / first) && !is_compiled_program(folder / first);
  const bool is_script = is_file && find_program(folder / first).has_value();
  if (is_script ||
      (named != name && !contains(first, "/") && (first == "cd" || find_program(first)))) {
    return gathered;
  }
  const bool is_argument = is_file || !RE2::FullMatch(first, R"(\.{0,2}/.*|[A-Za-z_][\w./+-]*)");
  return settings + program + (is_argument ? " " + first : "") + rest;
}

}  // namespace assay::port
