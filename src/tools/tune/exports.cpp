#include "tools/tune/exports.hpp"

#include "base/collect.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "record/json.hpp"

#include <fmt/ranges.h>
#include <re2/re2.h>

namespace assay::tune {
namespace {

enum class ExportFormat : std::uint8_t { header, json, triton };

ExportFormat export_format_of(const fs::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".h" || extension == ".hpp" || extension == ".cuh") {
    return ExportFormat::header;
  }
  if (extension != ".json" && extension != ".py") {
    throw bad_input("--export takes a .h, .hpp, .cuh, .json or .py file, and not {}",
                    file.string());
  }
  return extension == ".json" ? ExportFormat::json : ExportFormat::triton;
}

std::string identifier_of(std::string name) {
  RE2::GlobalReplace(&name, "[^A-Za-z0-9_]", "_");
  return name.empty() || std::isdigit(name.front()) != 0 ? "n" + name : name;
}

std::string identifier_of(const TunedSpace& space) {
  return identifier_of(space.problem.empty() ? space.variant : space.problem + "_" + space.variant);
}

template <class Entry>
std::vector<Entry> entries_of(const TunedSpace& space, const std::vector<Entry>& all) {
  std::vector<Entry> own;
  std::ranges::copy_if(all, std::back_inserter(own),
                       [&](const Entry& entry) { return are_of_same_variant(entry, space); });
  return own;
}

/// With one shape, the winner is the cover.
std::vector<Configuration> cover_of(const TunedSpace& space, const BenchRecord& record) {
  const auto cover =
      collect<Configuration>(entries_of(space, record.cover), &CoveringConfiguration::config);
  return cover.empty() ? collect<Configuration>(entries_of(space, record.best), &Winner::config)
                       : cover;
}

std::string origin_of(const BenchRecord& record) {
  const std::vector<DeviceInfo>& devices = record.environment.devices;
  return devices.empty() ? "Made by assay tune."
                         : "Made by assay tune on " + printable(devices.front().name) + ".";
}

/// A parameter of mixed types is given as text.
std::string cpp_type_of(const Parameter& parameter) {
  const auto is_int = [](const Json& value) {
    return value.is_number_integer() && std::abs(json_tree::real_of(value)) <= INT_MAX;
  };
  if (std::ranges::all_of(parameter.values, is_int)) {
    return "int";
  }
  if (std::ranges::all_of(parameter.values, &Json::is_boolean)) {
    return "bool";
  }
  return std::ranges::all_of(parameter.values, &Json::is_number) ? "double" : "const char*";
}

std::string cpp_initialiser(const TunedSpace& space, const Configuration& config) {
  const auto values = collect<std::string>(space.parameters, [&](const Parameter& parameter) {
    const Json& value = config.at(parameter.name);
    return to_text(cpp_type_of(parameter) == "const char*" ? json_of(value_text(value)) : value);
  });
  return "{" + join(values, ", ") + "}";
}

std::string header_text(const BenchRecord& record) {
  std::string text = fmt::format("// {}\n#pragma once\n\n#include <array>\n#include <cstddef>\n",
                                 origin_of(record));
  for (const TunedSpace& space : record.spaces) {
    const std::vector<Winner> winners = entries_of(space, record.best);
    if (winners.empty()) {
      continue;
    }
    text += fmt::format("\nnamespace tuned::{} {{\n\nstruct Config {{\n", identifier_of(space));
    for (const Parameter& parameter : space.parameters) {
      // In lower case, since a macro of the same name may be defined.
      text += fmt::format("  {} {};\n", cpp_type_of(parameter),
                          lower_case(identifier_of(parameter.name)));
    }
    text += fmt::format(
        "}};\n\nstruct Best {{\n  std::array<std::size_t, {}> dims;\n  Config "
        "config;\n}};\n\ninline constexpr Best best[] = {{\n",
        winners.front().dims.size());
    for (const Winner& winner : winners) {
      text += fmt::format("    {{{{{}}}, {}}},\n", fmt::join(winner.dims, ", "),
                          cpp_initialiser(space, winner.config));
    }
    text +=
        "};\n\n// The fewest that serve every shape above.\ninline constexpr Config cover[] = {\n";
    for (const Configuration& config : cover_of(space, record)) {
      text += fmt::format("    {},\n", cpp_initialiser(space, config));
    }
    text += fmt::format("}};\n\n}}  // namespace tuned::{}\n", identifier_of(space));
  }
  return text;
}

std::string triton_config(const Configuration& config) {
  constexpr std::array<std::string_view, 4> launch_options{"num_warps", "num_stages", "num_ctas",
                                                           "maxnreg"};
  std::vector<std::string> constants;
  std::string options;
  for (const auto& [name, value] : json_tree::fields_of(config)) {
    if (value.is_null()) {
      continue;
    }
    std::string literal = to_text(value);
    if (value.is_boolean()) {
      literal = json_tree::boolean_of(value) ? "True" : "False";
    }
    if (std::ranges::count(launch_options, name) > 0) {
      options += fmt::format(", {}={}", name, literal);
    } else {
      constants.push_back(to_text(json_of(name)) + ": " + literal);
    }
  }
  return fmt::format("triton.Config({{{}}}{})", join(constants, ", "), options);
}

std::string triton_text(const BenchRecord& record) {
  std::string text = fmt::format("# {}\n\nimport triton\n", origin_of(record));
  for (const TunedSpace& space : record.spaces) {
    text += fmt::format("\n{}_best = {{\n", identifier_of(space));
    for (const Winner& winner : entries_of(space, record.best)) {
      text += fmt::format("    ({}{}): {},\n", fmt::join(winner.dims, ", "),
                          winner.dims.size() == 1 ? "," : "", triton_config(winner.config));
    }
    text += fmt::format(
        "}}\n\n# The fewest that serve every shape above, for triton.autotune.\n{}_cover = [\n",
        identifier_of(space));
    for (const Configuration& config : cover_of(space, record)) {
      text += fmt::format("    {},\n", triton_config(config));
    }
    text += "]\n";
  }
  return text;
}

}  // namespace

void require_export_format(const fs::path& file) { std::ignore = export_format_of(file); }

std::string export_text(const BenchRecord& record, const fs::path& file) {
  switch (export_format_of(file)) {
    case ExportFormat::header: return header_text(record);
    case ExportFormat::triton: return triton_text(record);
    case ExportFormat::json: break;
  }
  Json json;
  write_field(json, "best", record.best);
  write_field(json, "cover", record.cover);
  return to_text(json, 1) + "\n";
}

}  // namespace assay::tune
