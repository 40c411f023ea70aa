#include "port/optimise/tunings.hpp"

#include "port/optimise/rules.hpp"
#include "port/syntax/parse.hpp"

#include <algorithm>

namespace assay::port {
namespace {

constexpr auto usual_remedies = std::to_array<std::pair<TuningKind, Bottleneck>>({
    {TuningKind::block_size, Bottleneck::low_parallelism},
    {TuningKind::block_size, Bottleneck::uncoalesced_access},
    {TuningKind::launch_bounds, Bottleneck::register_spill},
    {TuningKind::launch_bounds, Bottleneck::low_parallelism},
    {TuningKind::lds_padding, Bottleneck::bank_conflicts},
    {TuningKind::restrict_pointers, Bottleneck::cache_bandwidth},
    {TuningKind::restrict_pointers, Bottleneck::latency},
    {TuningKind::unroll, Bottleneck::latency},
    {TuningKind::unroll, Bottleneck::compute},
    {TuningKind::vector_loads, Bottleneck::dram_bandwidth},
    {TuningKind::vector_loads, Bottleneck::latency},
    {TuningKind::wave_reduction, Bottleneck::divergence},
    {TuningKind::wave_reduction, Bottleneck::latency},
});

std::set<std::string> files_of_several_programs(const Project& project, const Sources& sources) {
  std::set<std::string> seen;
  std::set<std::string> seen_again;
  for (const Program& program : project.programs) {
    for (const std::string& file : files_of(program, sources)) {
      if (seen.contains(file)) {
        seen_again.insert(file);
      }
      seen.insert(file);
    }
  }
  return seen_again;
}

Code device_code_for_tuning(const fs::path& tree, const Program& program) {
  std::vector<std::shared_ptr<const ParsedUnit>> units;
  for (const Unit& unit : program.units) {
    if (unit.has_device_code) {
      units.push_back(link_parents(parse_unit(tree, unit, Pass::amd)));
    }
  }
  return Code(units);
}

bool is_tunable_kernel(const Code& code, const Node& function) {
  // A macro's text serves each of its expansions, so it cannot be edited for one.
  const bool has_own_text = !function.is_from_macro();
  // Launches are matched to a kernel by name, which does not tell overloads apart.
  const bool is_overloaded = code.functions_named(function.name).size() > 1;
  return function.is_kernel && has_own_text && !is_overloaded;
}

Tunings apply_tuning_rules(const Site& site) {
  Tunings tunings;
  add_lds_padding(site, tunings);
  add_wave_reduction(site, tunings);
  add_unrolling(site, tunings);
  if (!site.launches.empty()) {
    add_block_sizes(site, tunings);
    add_vector_loads(site, tunings);
    add_restrict(site, tunings);
    add_launch_bounds(site, tunings);
  }
  return tunings;
}

void add_tunings_of_program(const fs::path& tree, const Program& program, const Sources& sources,
                            const std::set<std::string>& shared_files, Tunings& tunings) {
  const Code code = device_code_for_tuning(tree, program);
  const std::set<std::string> files = files_of(program, sources);
  for (const Kernel& kernel : kernels_of(code)) {
    const Node& function = kernel.root();
    // A tuning that is legal for this program's launches need not be for another program's.
    const bool is_this_programs_alone =
        files.contains(function.place.file) && !shared_files.contains(function.place.file);
    if (!is_this_programs_alone || !is_tunable_kernel(code, function)) {
      continue;
    }
    for (Tuning& tuning : apply_tuning_rules(tuning_site_of(code, kernel, files, sources))) {
      tuning.program = program.name;
      tuning.kernel = function.name;
      if (tuning.slot.empty()) {
        tuning.slot = tuning.description;  // A slot of its own, so it excludes no other tuning.
      }
      tunings.push_back(std::move(tuning));
    }
  }
}

}  // namespace

std::vector<Tuning> plan_tunings(const fs::path& tree, const Project& project,
                                 const Sources& sources) {
  const std::set<std::string> shared_files = files_of_several_programs(project, sources);
  Tunings tunings;
  for (const Program& program : project.programs) {
    add_tunings_of_program(tree, program, sources, shared_files, tunings);
  }
  return tunings;
}

bool is_remedy_for(TuningKind kind, Bottleneck bottleneck) {
  return std::ranges::count(usual_remedies, std::pair(kind, bottleneck)) > 0;
}

}  // namespace assay::port
