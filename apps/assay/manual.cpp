#include "manual.hpp"

#include "base/build_info.hpp"
#include "base/text.hpp"

#include <CLI/CLI.hpp>

namespace assay::cli {
namespace {

std::string as_roff(const std::string& text) {
  return "\\&" + replace_all(replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"),
                                         "'", "\\(aq"),
                             "\n", "\n\\&");
}

/// A long list of choices may break after any bar.
std::string as_choices(const std::string& text) { return replace_all(as_roff(text), "|", "|\\:"); }

std::vector<const CLI::App*> commands_of(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App*) { return true; });
}

std::vector<std::string> spellings_of(const CLI::Option& option) {
  std::vector<std::string> names;
  for (const std::string& name : option.get_snames()) {
    names.push_back("-" + name);
  }
  for (const std::string& name : option.get_lnames()) {
    names.push_back("--" + name);
  }
  return names;
}

}  // namespace

std::string manual_page(const CLI::App& app) {
  std::string page = fmt::format(R"(.TH ASSAY 1 "" "Assay {}"
.nh
.ad l
.SH NAME
assay \- check, time, diagnose and port GPU kernels
.SH SYNOPSIS
.B assay
.I command
.RI [ options ]
.SH DESCRIPTION
{}
Results go to standard output, and progress and messages to standard error.
.SH COMMANDS
)",
                                 build_info::version, as_roff(app.get_description()));
  for (const CLI::App* const command : commands_of(app)) {
    page += fmt::format(".SS assay {}\n{}.\n", command->get_name(),
                        as_roff(command->get_description()));
    for (const CLI::Option* const option : command->get_options()) {
      if (option != command->get_help_ptr()) {
        page += fmt::format(
            ".TP\n\\fB{}\\fR \\fI{}\\fR\n{}\n", as_roff(join(spellings_of(*option), ", ")),
            as_choices(option->get_type_name()), as_roff(option->get_description()));
      }
    }
    page += fmt::format(".PP\n.nf\n{}\n.fi\n", as_roff(command->get_footer()));
  }
  return page + R"(.SH EXIT STATUS
0 if done, 1 if a check failed, 2 for bad usage or input, 3 if something needed is missing, 4 for a fault in Assay itself, and 130 if interrupted.
.SH ENVIRONMENT
.TP
.B ASSAY_CACHE
Where compiled files and measured ceilings are kept; by default ~/.cache/assay.
.TP
.BR CXX ", " CUDACXX ", " HIPCXX ", " CUDA_HOME ", " ROCM_PATH
Choose the compilers.
.SH SEE ALSO
The pages in share/doc/assay, under the folder that
.B assay doctor
names.
)";
}

std::string completions(const CLI::App& app, const Command& words) {
  std::vector<std::string> candidates;
  for (const CLI::App* const command : commands_of(app)) {
    if (words.size() == 1) {
      candidates.push_back(command->get_name());
    }
    for (const CLI::Option* const option : words.size() > 1 && words.front() == command->get_name()
                                               ? command->get_options()
                                               : std::vector<const CLI::Option*>()) {
      const std::vector<std::string> names = spellings_of(*option);
      if (words.back().starts_with('-')) {
        extend(candidates, names);
      } else if (std::ranges::count(names, words[words.size() - 2]) > 0 &&
                 contains(option->get_type_name(), "|")) {
        extend(
            candidates,
            split(replace_all(replace_all(option->get_type_name(), ":N", ":0"), "...", ""), "|"));
      }
    }
  }
  std::erase_if(candidates,
                [&](const std::string& word) { return !word.starts_with(words.back()); });
  return join(candidates, "\n");
}

}  // namespace assay::cli
