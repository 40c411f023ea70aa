#include "port/optimise/tunings.hpp"

#include "port/optimise/site.hpp"
#include "port/syntax/parse.hpp"

namespace assay::port {
namespace {

std::optional<LaunchSite> site_of(const Node& launch, const Sources& sources) {
  if (!sources.contains(launch.place.file)) {
    return std::nullopt;
  }
  const SourceText& source = sources.at(launch.place.file);
  const auto are_three = [&](std::size_t index, const char* text) {
    return source[index].is(text) && source[index + 1].is(text) && source[index + 2].is(text);
  };
  std::size_t index = source.token_at(launch.begin);
  while (source.offset_of(index) < launch.end && !are_three(index, "<")) {
    ++index;
  }
  std::vector<TokenRange> parts{{index + 3, index + 3}};
  for (index += 3; source.offset_of(index) < launch.end && !are_three(index, ">"); ++index) {
    if (source[index].is(",")) {
      parts.push_back({index + 1, index + 1});
    } else {
      index = source[index].is_any({"(", "[", "{"}) ? source.partner(index) : index;
      parts.back().end = index + 1;
    }
  }
  // A tuning repeats the configuration, so that must have no effects.
  const bool has_effects = holds_any(launch[0], [&](const Node& node) {
    return node.kind == NodeKind::assignment || node.name == "++" || node.name == "--";
  });
  return parts.size() > 1 && parts.size() == launch[0].children.size() && !has_effects
             ? std::optional(LaunchSite{launch, source, parts[0], parts[1]})
             : std::nullopt;
}

std::vector<LaunchSite> launch_sites_of(const Kernel& kernel, const std::set<std::string>& files,
                                        const Sources& sources) {
  std::size_t mentions = 0;
  for (const std::string& file : files) {
    const SourceText& source = sources.at(file);
    for (std::size_t index = 0; index < source.size(); ++index) {
      mentions += source[index].is(kernel.root().name) ? 1 : 0;
    }
  }
  std::vector<LaunchSite> sites;
  for (const Node* launch : kernel.launches()) {
    if (const auto site = site_of(*launch, sources)) {
      sites.push_back(*site);
    }
  }
  return sites.size() + 1 == mentions ? sites : std::vector<LaunchSite>();
}

void plan_program(const fs::path& tree, const Program& program, const Sources& sources,
                  const std::set<std::string>& shared_files, Tunings& all) {
  std::vector<std::shared_ptr<const ParsedUnit>> units;
  for (const Unit& unit : program.units) {
    if (unit.has_device_code) {
      units.push_back(link_parents(parse_unit(tree, unit, Pass::amd)));
    }
  }
  const Code code(units);
  const std::set<std::string> files = files_of(program, sources);
  for (const Kernel& kernel : kernels_of(code)) {
    const Node& root = kernel.root();
    if (!root.is_kernel || root.is_from_macro() || !files.contains(root.place.file) ||
        shared_files.contains(root.place.file) || code.functions_named(root.name).size() > 1) {
      continue;
    }
    const Site site{code, kernel, sources.at(root.place.file),
                    launch_sites_of(kernel, files, sources)};
    Tunings tunings;
    add_body_tunings(site, tunings);
    add_launch_tunings(site, tunings);
    for (Tuning& tuning : tunings) {
      tuning.program = program.name;
      tuning.kernel = root.name;
      tuning.slot = tuning.slot.empty() ? tuning.description : tuning.slot;
      all.push_back(std::move(tuning));
    }
  }
}

}  // namespace

std::optional<std::array<std::int64_t, 3>> Site::block() const {
  const auto& blocks = kernel.blocks();
  return !launches.empty() &&
                 std::cmp_equal(
                     std::ranges::count(
                         blocks, blocks.empty() ? std::array<std::int64_t, 3>() : blocks.front()),
                     launches.size())
             ? std::optional(blocks.front())
             : std::nullopt;
}

bool is_global_index(const Node& node, std::string_view axis) {
  const auto bare = [](const Node* part) {
    return part->kind == NodeKind::cast ? &(*part)[0] : part;
  };
  const auto are = [&](const Node& pair, const char* operation, const auto& one,
                       const auto& other) {
    return pair.is(NodeKind::binary, operation) &&
           ((one(*bare(&pair[0])) && other(*bare(&pair[1]))) ||
            (one(*bare(&pair[1])) && other(*bare(&pair[0]))));
  };
  const auto index = [&](const char* name) {
    return [=](const Node& part) { return is_index(part, name, axis); };
  };
  return are(*bare(&node), "+", index("threadIdx"), [&](const Node& part) {
    return are(part, "*", index("blockIdx"), index("blockDim"));
  });
}

std::vector<Tuning> plan_tunings(const fs::path& tree, const Project& project,
                                 const Sources& sources) {
  // What is legal for one program need not be for another that has the same kernel.
  std::set<std::string> seen;
  std::set<std::string> shared_files;
  for (const Program& program : project.programs) {
    for (const std::string& file : files_of(program, sources)) {
      if (!seen.insert(file).second) {
        shared_files.insert(file);
      }
    }
  }
  Tunings tunings;
  for (const Program& program : project.programs) {
    plan_program(tree, program, sources, shared_files, tunings);
  }
  return tunings;
}

bool answers(const std::string& kind, Bottleneck bottleneck) {
  using enum Bottleneck;
  static const std::multimap<std::string, Bottleneck> meant_for{{"block-size", low_parallelism},
                                                                {"block-size", uncoalesced_access},
                                                                {"launch-bounds", register_spill},
                                                                {"launch-bounds", low_parallelism},
                                                                {"lds-padding", bank_conflicts},
                                                                {"vector-loads", dram_bandwidth},
                                                                {"vector-loads", latency},
                                                                {"restrict", cache_bandwidth},
                                                                {"restrict", latency},
                                                                {"unroll", latency},
                                                                {"unroll", compute},
                                                                {"wave-reduction", divergence},
                                                                {"wave-reduction", latency}};
  const auto [first, last] = meant_for.equal_range(kind);
  return std::any_of(first, last, [&](const auto& entry) { return entry.second == bottleneck; });
}

}  // namespace assay::port
