#include "port/translate/translate.hpp"

#include "base/error.hpp"
#include "base/parallel.hpp"
#include "base/text.hpp"
#include "compile/compiler.hpp"
#include "port/translate/names.hpp"

namespace assay::port {
namespace {

bool is_projects_header(const Include& include, const Sources& sources) {
  return include.is_quoted && std::ranges::any_of(sources, [&](const auto& entry) {
           return ("/" + entry.first).ends_with("/" + include.name);
         });
}

template <class Visit>
void for_each_word(const SourceText& source, const Visit& visit) {
  for (std::size_t index = 0; index < source.size(); ++index) {
    const Directive* const directive = source.directive_of(index);
    const bool is_prose =
        directive != nullptr && (directive->name == "include" || directive->name == "error" ||
                                 directive->name == "warning");
    if (source[index].is_word() && !is_prose) {
      visit(index);
    }
  }
}

std::vector<UnmappedName> unmapped_names(const Sources& sources) {
  std::set<std::string_view> own;
  for (const auto& [file, source] : sources) {
    for_each_word(source, [&](std::size_t index) {
      // A macro that is only tested, or a member, is the user's too.
      if (is_declared_at(source, index) ||
          source[index - 1].is_any({"ifdef", "ifndef", ".", "->"})) {
        own.insert(source[index].text);
      }
    });
  }
  std::vector<UnmappedName> unmapped;
  for (const auto& [file, source] : sources) {
    for (const Include& include : source.includes()) {
      if (looks_like_cuda_header(include.name) && !is_projects_header(include, sources)) {
        unmapped.push_back({file, source[include.tokens.begin].line, include.name});
      }
    }
    std::set<std::string_view> listed;
    for_each_word(source, [&](std::size_t index) {
      if (const Token& word = source[index]; looks_like_cuda_name(word.text) &&
                                             !own.contains(word.text) &&
                                             listed.insert(word.text).second) {
        unmapped.push_back({file, word.line, std::string(word.text)});
      }
    });
  }
  return unmapped;
}

/// nvcc takes `<< <` for `<<<`, as some editors space it, and clang does not.
Files with_launches_closed_up(Files files) {
  std::vector<Edit> edits;
  for (const auto& [file, source] : read_sources(files)) {
    std::string_view bracket = "<";
    for (std::size_t index = 0; index < source.size(); ++index) {
      const bool are_three = source[index].is(bracket) && source[index + 1].is(bracket) &&
                             source[index + 2].is(bracket);
      if (are_three &&
          (bracket == "<" ? !source[index - 1].is("operator") : source[index + 3].is("(")) &&
          source[index].line == source[index + 2].line) {
        edits.push_back(source.replace({index, index + 3}, std::string(3, bracket.front())));
        bracket = bracket == "<" ? ">" : "<";
      }
    }
  }
  return apply_edits(std::move(files), std::move(edits));
}

std::optional<fs::path> find_translator(Translator translator) {
  const std::string name(name_of(translator));
  const auto on_path = find_program(name);
  return on_path ? on_path : find_program(compile::rocm_folder() / "bin" / name);
}

/// hipify-clang parses a file, so it needs the flags of a unit that includes it.
Command flags_for(const std::string& file, const Project& project, const Sources& sources) {
  for (const Program& program : project.programs) {
    for (const Unit& unit : program.units) {
      if (files_of(unit, sources).contains(file)) {
        return unit.flags;
      }
    }
  }
  return {};
}

std::optional<std::string> hipify(Translator translator, const fs::path& program,
                                  const fs::path& tree, const std::string& file,
                                  const Command& flags) {
  const TemporaryFolder scratch;
  const fs::path output = scratch.path() / "translated";
  Command command{program, "-o=" + output.string(), "./" + file};
  if (translator == Translator::hipify_clang) {
    command.emplace_back("--");
    extend(command, flags);
  }
  return run_process(command, tree).succeeded && fs::exists(output)
             ? std::optional(read_file(output))
             : std::nullopt;
}

}  // namespace

Files translate_names(const Sources& sources) {
  Files files;
  std::vector<Edit> edits;
  for (const auto& [file, source] : sources) {
    files[file] = source.text();
    for (const Include& include : source.includes()) {
      if (const auto header = hip_header_of(include.name);
          header && !is_projects_header(include, sources)) {
        edits.push_back(source.replace(include.tokens, "<" + *header + ">"));
      }
    }
    for_each_word(source, [&](std::size_t index) {
      const bool names_cub = source[index].is("cub") &&
                             (source[index + 1].is("::") || source[index - 1].is("namespace") ||
                              source[index - 3].is("namespace"));
      if (const auto name = names_cub ? "hipcub" : hip_name_of(source[index].text)) {
        edits.push_back(source.replace(index, *name));
      }
    });
  }
  return apply_edits(std::move(files), std::move(edits));
}

Translation translate(const Files& files, const Project& project, const fs::path& tree,
                      std::optional<Translator> wanted) {
  const Sources sources = read_sources(files);
  Translation translation{translate_names(sources)};
  std::vector<std::string> waiting;
  for (const auto& [file, text] : files) {
    waiting.push_back(file);
  }
  std::vector<std::string> used;
  for (const Translator translator : {Translator::hipify_clang, Translator::hipify_perl}) {
    const auto program = find_translator(translator);
    if (wanted == translator && !program) {
      throw missing("{} was not found; install it, or leave out --translator", name_of(translator));
    }
    if (!program || wanted.value_or(translator) != translator || waiting.empty()) {
      continue;
    }
    std::vector<std::optional<std::string>> texts(waiting.size());
    parallel_for_each(waiting.size(), [&](std::size_t index) {
      texts[index] = hipify(translator, *program, tree, waiting[index],
                            flags_for(waiting[index], project, sources));
    });
    std::vector<std::string> failed;
    for (std::size_t index = 0; index < texts.size(); ++index) {
      if (const auto& text = texts[index]) {
        translation.files[waiting[index]] = *text;
      } else {
        failed.push_back(waiting[index]);
      }
    }
    if (failed.size() < waiting.size()) {
      used.emplace_back(name_of(translator));
    }
    if (!failed.empty()) {
      translation.notices.push_back(
          fmt::format("{} failed on {}", name_of(translator), join(failed, ", ")));
    }
    waiting = failed;
  }
  if (!waiting.empty()) {
    used.emplace_back(name_of(Translator::built_in));
  }
  translation.files = with_launches_closed_up(std::move(translation.files));
  translation.translator = join(used, ", then ");
  translation.unmapped = unmapped_names(read_sources(translation.files));
  for (UnmappedName& name : translation.unmapped) {
    name.line =
        line_before_translation(files.at(name.file), translation.files.at(name.file), name.line);
  }
  return translation;
}

unsigned line_before_translation(const std::string& original, const std::string& translated,
                                 unsigned line) {
  const auto added = std::ranges::count(translated, '\n') - std::ranges::count(original, '\n');
  const std::string_view above =
      std::string_view(translated).substr(0, translated.find("hip/hip_runtime.h"));
  return line > std::ranges::count(above, '\n') + 1
             ? static_cast<unsigned>(std::max<std::ptrdiff_t>(line - added, 1))
             : line;
}

}  // namespace assay::port
