#include "port/translate/hipify.hpp"

#include "base/enum_names.hpp"
#include "base/parallel.hpp"
#include "compile/compiler.hpp"

namespace assay::port {
namespace {

/// A header has no flags of its own, so it takes those of the first unit that includes it.
Command flags_to_parse_with(const std::string& file, const Project& project,
                            const Sources& sources) {
  for (const Program& program : project.programs) {
    for (const Unit& unit : program.units) {
      if (files_of(unit, sources).contains(file)) {
        return unit.flags;
      }
    }
  }
  return {};
}

std::optional<std::string> hipify_file(const Hipify& hipify, const fs::path& tree,
                                       const std::string& file, const Command& flags) {
  const TemporaryFolder scratch;
  const fs::path output = scratch.path() / "translated";
  Command command{hipify.program, "-o=" + output.string(), "./" + file};
  // hipify-clang parses the file, while hipify-perl only matches its text.
  if (hipify.translator == Translator::hipify_clang) {
    command.emplace_back("--");
    extend(command, flags);
  }
  const bool succeeded = run_process(command, tree).succeeded;
  if (!succeeded || !fs::exists(output)) {
    return std::nullopt;
  }
  return read_file(output);
}

}  // namespace

std::optional<Hipify> find_hipify(Translator translator) {
  const std::string name(name_of(translator));
  auto program = find_program(name);
  if (!program) {
    program = find_program(compile::rocm_folder() / "bin" / name);
  }
  if (!program) {
    return std::nullopt;
  }
  return Hipify{translator, *program};
}

Files run_hipify(const Hipify& hipify, const std::vector<std::string>& files, const fs::path& tree,
                 const Project& project, const Sources& sources) {
  std::vector<std::optional<std::string>> texts(files.size());
  parallel_for_each(files.size(), [&](std::size_t index) {
    const std::string& file = files[index];
    texts[index] = hipify_file(hipify, tree, file, flags_to_parse_with(file, project, sources));
  });
  Files translated;
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (const auto& text = texts[index]) {
      translated[files[index]] = *text;
    }
  }
  return translated;
}

}  // namespace assay::port
