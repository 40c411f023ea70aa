#include "port/translate/translate.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "port/translate/hipify.hpp"

#include <algorithm>

namespace assay::port {
namespace {

/// The hipify programs to try, best first.
std::vector<Hipify> hipify_programs_for(std::optional<Translator> wanted) {
  std::vector<Hipify> programs;
  for (const Translator translator : {Translator::hipify_clang, Translator::hipify_perl}) {
    if (wanted && *wanted != translator) {
      continue;
    }
    if (const auto hipify = find_hipify(translator)) {
      programs.push_back(*hipify);
    } else if (wanted) {
      throw missing("{} was not found; install it, or leave out --translator", name_of(translator));
    }
  }
  return programs;
}

bool is_triple_on_one_line(const SourceText& source, std::size_t index, std::string_view bracket) {
  return is_triple_at(source, index, bracket) && source[index].line == source[index + 2].line;
}

/// `kernel << <grid, block >> >(x)` becomes `kernel <<<grid, block >>>(x)`. Some editors space a
/// launch in this way, which nvcc accepts and clang does not.
Files with_launches_closed_up(Files files) {
  std::vector<Edit> edits;
  for (const auto& [file, source] : read_sources(files)) {
    bool is_in_configuration = false;
    for (std::size_t index = 0; index < source.size(); ++index) {
      // `operator<< <T>` is no launch, and three `>` with no call after them close templates.
      const bool opens =
          is_triple_on_one_line(source, index, "<") && !source[index - 1].is("operator");
      const bool closes = is_triple_on_one_line(source, index, ">") && source[index + 3].is("(");
      if (opens && !is_in_configuration) {
        edits.push_back(source.replace({index, index + 3}, "<<<"));
        is_in_configuration = true;
      } else if (closes && is_in_configuration) {
        edits.push_back(source.replace({index, index + 3}, ">>>"));
        is_in_configuration = false;
      }
    }
  }
  return apply_edits(std::move(files), std::move(edits));
}

}  // namespace

Translation translate(const Files& files, const Project& project, const fs::path& tree,
                      std::optional<Translator> wanted) {
  const Sources sources = read_sources(files);
  // The built-in translation stands for each file that no hipify program translates.
  Translation translation{.files = translate_names(sources)};
  std::vector<std::string> remaining;
  for (const auto& [file, text] : files) {
    remaining.push_back(file);
  }
  std::vector<std::string> translators_used;
  for (const Hipify& hipify : hipify_programs_for(wanted)) {
    if (remaining.empty()) {
      break;
    }
    const Files translated = run_hipify(hipify, remaining, tree, project, sources);
    for (const auto& [file, text] : translated) {
      translation.files[file] = text;
    }
    std::erase_if(remaining, [&](const std::string& file) { return translated.contains(file); });
    if (!translated.empty()) {
      translators_used.emplace_back(name_of(hipify.translator));
    }
    if (!remaining.empty()) {
      translation.notices.push_back(
          fmt::format("{} failed on {}", name_of(hipify.translator), join(remaining, ", ")));
    }
  }
  if (!remaining.empty()) {
    translators_used.emplace_back(name_of(Translator::built_in));
  }
  translation.translator = join(translators_used, ", then ");

  translation.files = with_launches_closed_up(std::move(translation.files));
  translation.unmapped = unmapped_names(read_sources(translation.files));
  for (UnmappedName& name : translation.unmapped) {
    name.line =
        line_before_translation(files.at(name.file), translation.files.at(name.file), name.line);
  }
  return translation;
}

unsigned line_before_translation(const std::string& original, const std::string& translated,
                                 unsigned line) {
  const std::string_view before_header =
      std::string_view(translated).substr(0, translated.find("hip/hip_runtime.h"));
  const std::ptrdiff_t header_line = std::ranges::count(before_header, '\n') + 1;
  if (std::cmp_less_equal(line, header_line)) {
    return line;
  }
  const std::ptrdiff_t lines_added =
      std::ranges::count(translated, '\n') - std::ranges::count(original, '\n');
  return static_cast<unsigned>(std::max<std::ptrdiff_t>(line - lines_added, 1));
}

}  // namespace assay::port
