#include "options.hpp"

#include "base/text.hpp"

namespace assay::cli {

CLI::Option* add_value(CLI::App& command, const std::string& name, const std::string& type,
                       const std::function<void(const std::string&)>& take,
                       const std::string& help) {
  return command.add_option_function<std::string>(name, take, help)->type_name(type);
}

CLI::Option* add_choice(CLI::App& command, const std::string& name,
                        const std::vector<std::string>& choices,
                        const std::function<void(const std::string&)>& choose,
                        const std::string& help) {
  const auto take = [=](const std::string& text) {
    if (std::ranges::count(choices, lower_case(text)) == 0) {
      throw bad_input("{} takes one of {}, not '{}'", name, join(choices, ", "), text);
    }
    choose(lower_case(text));
  };
  return add_value(command, name, join(choices, "|"), take, help);
}

void add_repeated(CLI::App& command, const char* name, const char* type,
                  std::vector<std::string>& values, const char* help) {
  command.add_option(name, values, help)->type_name(type)->allow_extra_args(false)->take_all();
}

CLI::Option* add_paths(CLI::App& command, const char* name, std::vector<Path>& paths,
                       const char* help) {
  const auto take = [&](const Command& words) { paths.assign(words.begin(), words.end()); };
  return command.add_option_function<Command>(name, take, help)->type_name("PATH")->take_all();
}

void add_hypothesis(CLI::App& command, std::optional<std::string>& hypothesis) {
  add_text(command, "--hypothesis", "TEXT", hypothesis,
           "The shape, the suspected bottleneck and the one change; recorded before the run");
}

void add_output_options(CLI::App& command, std::optional<Path>& out, const char* help) {
  add_value(
      command, "--out", "DIR",
      [&](const std::string& folder) { out = folder.empty() ? "." : folder; }, help);
  command.add_flag("--json")->description("Print the record instead of text");
}

CLI::Option* add_file_option(CLI::App& command, std::optional<Path>& file) {
  const auto take = [&](const std::string& name) {
    if (!name.empty() && name != "-") {
      file = name;
    }
  };
  return add_value(command, "-o,--output", "FILE", take, "Default: standard output");
}

void SourceFlags::add_to(CLI::App& command, const char* help_of_others) {
  add_repeated(command, "-I", "DIR", include_folders, "Look for headers here");
  add_repeated(command, "-D", "NAME[=VALUE]", macros, "Define a macro");
  add_repeated(command, "--flag", "FLAG", others, help_of_others);
}

Command SourceFlags::words() const {
  Command flags = others;
  for (const std::string& folder : include_folders) {
    extend(flags, {"-I", folder});
  }
  for (const std::string& macro : macros) {
    extend(flags, {"-D", macro});
  }
  return flags;
}

}  // namespace assay::cli
