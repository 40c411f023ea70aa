#include "port/hazards/find.hpp"

#include "base/parallel.hpp"
#include "base/text.hpp"
#include "port/syntax/parse.hpp"
#include "port/translate/names.hpp"

#include <fmt/core.h>
#include <re2/re2.h>

namespace assay::port {
namespace {

struct UnitReading {
  const Unit* unit = nullptr;
  std::set<std::string> files;
  std::shared_ptr<const ParsedUnit> on_nvidia;
  std::set<Place> skipped_on_amd;
  std::optional<std::string> error;
};

bool is_vendors_header(const std::string& name) {
  return name.starts_with("hip") || name.starts_with("roc") || is_hip_name(name) ||
         looks_like_cuda_header(name);
}

/// A name that the stand-in headers lack upsets the grammar further on, so only an error that comes
/// before any such counts.
std::optional<std::string> input_error_in(const ParsedUnit& parsed, const std::string& file) {
  if (parsed.failure) {
    return fmt::format("{} does not parse: {}", file, *parsed.failure);
  }
  bool knows_all_names = true;
  for (const auto& [place, text, is_error, is_syntax] : parsed.diagnostics) {
    if (!is_error || place.file.empty() || text == "empty filename") {
      continue;
    }
    std::string header;
    const bool is_missing = RE2::PartialMatch(text, "^'(.*)' file not found", &header);
    if (is_missing && !is_vendors_header(header)) {
      return fmt::format("{}:{}: the header {} was not found; name its folder with -I", place.file,
                         place.line, header);
    }
    if (is_syntax && !is_missing && knows_all_names) {
      return fmt::format("{}:{}: it does not parse: {}", place.file, place.line,
                         text.substr(0, text.find('\n')));
    }
    knows_all_names &= !is_missing &&
                       !RE2::PartialMatch(text, R"('(hip|cu|CU|HIP|__|tex|surf)\w*')") &&
                       !contains(text, "cooperative_groups");
  }
  return std::nullopt;
}

void read_unit(const fs::path& tree, const Sources& sources, UnitReading& reading) {
  const Unit& unit = *reading.unit;
  reading.files = files_of(unit, sources);
  if (!unit.has_device_code) {
    return;
  }
  reading.on_nvidia = link_parents(parse_unit(tree, unit, Pass::nvidia));
  reading.error = input_error_in(*reading.on_nvidia, unit.file);
  std::erase_if(reading.files,
                [&](const std::string& file) { return !reading.on_nvidia->files.contains(file); });
  const bool tests_architecture = std::ranges::any_of(reading.files, [&](const std::string& file) {
    return contains(sources.at(file).text(), "__CUDA_ARCH__");
  });
  reading.skipped_on_amd = tests_architecture ? parse_unit(tree, unit, Pass::amd).skipped_lines
                                              : reading.on_nvidia->skipped_lines;
}

/// The lines that every parsed unit which has their file skips.
template <class Lines>
std::set<Place> skipped_by_all(const std::vector<const UnitReading*>& readings, const Lines& of) {
  std::set<Place> skipped;
  for (const UnitReading* reading : readings) {
    for (const Place& place : of(*reading)) {
      if (std::ranges::all_of(readings, [&](const UnitReading* other) {
            return !other->files.contains(place.file) || of(*other).contains(place);
          })) {
        skipped.insert(place);
      }
    }
  }
  return skipped;
}

Study study_of(std::vector<const UnitReading*> readings, const Sources& sources,
               const Platform& target) {
  std::set<std::string> files;
  for (const UnitReading* reading : readings) {
    files.insert(reading->files.begin(), reading->files.end());
  }
  std::erase_if(readings, [](const UnitReading* reading) { return !reading->on_nvidia; });
  std::vector<std::shared_ptr<const ParsedUnit>> units;
  std::vector<Diagnostic> diagnostics;
  for (const UnitReading* reading : readings) {
    units.push_back(reading->on_nvidia);
    std::ranges::copy(reading->on_nvidia->diagnostics, std::back_inserter(diagnostics));
  }
  Study study{target, sources, {}, Code(units), diagnostics};
  for (const std::string& file : files) {
    study.files.push_back(&sources.at(file));
  }
  study.skipped_on_nvidia = skipped_by_all(
      readings, [](const UnitReading& one) -> const auto& { return one.on_nvidia->skipped_lines; });
  study.skipped_on_amd = skipped_by_all(
      readings, [](const UnitReading& one) -> const auto& { return one.skipped_on_amd; });
  return study;
}

void name_kernels(const Study& study, Hazards& hazards) {
  for (const Node* kernel : study.code.functions()) {
    for (const Node* function : kernel->is_kernel ? study.code.reached_from(*kernel) : Nodes()) {
      const auto source = study.sources.find(function->place.file);
      for (Hazard& hazard : hazards) {
        if (hazard.place.file == function->place.file && source != study.sources.end() &&
            hazard.place.line >= function->place.line &&
            hazard.place.line <= source->second.line_at(function->end)) {
          hazard.kernels.insert(kernel->name);
        }
      }
    }
  }
}

Hazards hazards_in(Study study) {
  Hazards hazards;
  find_architecture_branches(study, hazards);
  const std::size_t of_branches = hazards.size();
  for (const auto find :
       {find_toolkit_macros, find_mask_hazards, find_warp_hazards, find_spin_locks, find_inline_ptx,
        find_resource_hazards, find_library_hazards, find_dialect_hazards}) {
    find(study, hazards);
  }
  hazards.erase(
      std::remove_if(hazards.begin() + static_cast<std::ptrdiff_t>(of_branches), hazards.end(),
                     [&](const Hazard& hazard) {
                       return !study.sources.contains(hazard.place.file) ||
                              study.dead.contains(hazard.place);
                     }),
      hazards.end());
  name_kernels(study, hazards);
  return hazards;
}

}  // namespace

std::vector<ProgramHazards> find_hazards(const fs::path& tree, Project& project,
                                         const Sources& sources, const Platform& target,
                                         std::vector<std::string>& errors) {
  using Key = std::pair<std::string, Command>;
  std::map<Key, UnitReading> readings;
  std::vector<UnitReading*> waiting;
  for (const Program& program : project.programs) {
    for (const std::vector<Unit>* units : {&program.units, &program.modules}) {
      for (const Unit& unit : *units) {
        if (const auto [entry, is_new] = readings.try_emplace({unit.file, unit.flags}, &unit);
            is_new) {
          waiting.push_back(&entry->second);
        }
      }
    }
  }
  parallel_for_each(waiting.size(),
                    [&](std::size_t index) { read_unit(tree, sources, *waiting[index]); });
  for (const UnitReading* reading : waiting) {
    if (reading->error && std::ranges::count(errors, *reading->error) == 0) {
      errors.push_back(*reading->error);
    }
  }

  std::vector<ProgramHazards> results;
  for (Program& program : project.programs) {
    const std::string first = program.units.front().file;
    std::erase_if(program.units, [&](const Unit& unit) {
      return program.is_guessed && unit.file != first && readings.at({unit.file, unit.flags}).error;
    });
    ProgramHazards& result = results.emplace_back();
    std::vector<const UnitReading*> own;
    for (const std::vector<Unit>* units : {&program.units, &program.modules}) {
      for (const Unit& unit : *units) {
        if (const auto& error = own.emplace_back(&readings.at({unit.file, unit.flags}))->error) {
          result.errors.push_back(*error);
        }
      }
    }
    result.hazards = hazards_in(study_of(own, sources, target));
  }
  return results;
}

}  // namespace assay::port
