// What the target has less of, or counts otherwise.
#include "base/text.hpp"
#include "port/hazards/hazard.hpp"
#include "port/hazards/lanes.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

Hazard shared_memory_hazard(const Study& study, const Node& node, std::int64_t bytes) {
  return {.place = node.place,
          .kind = HazardKind::shared_memory_over_64k,
          .cause = fmt::format("A block needs {} bytes of shared memory, and {} has {}.", bytes,
                               study.target.architecture, study.target.shared_bytes()),
          .repair = "Tile the kernel so that a block needs less. There is no mechanical rewrite."};
}

void find_shared_memory(const Study& study, Hazards& hazards) {
  const std::int64_t limit = study.target.shared_bytes();
  for (const Kernel& kernel : kernels_of(study.code)) {
    std::int64_t fixed = 0;
    for (const Node* variable : kernel.find([](const Node& node) { return node.is_shared; })) {
      fixed += variable->bytes;
      if (fixed > limit) {
        hazards.push_back(shared_memory_hazard(study, *variable, fixed));
      }
    }
    for (const Node* launch : kernel.launches()) {
      const std::int64_t dynamic = study.code.constant_of((*launch)[0][2]).value_or(0);
      if (dynamic > 0 && dynamic > limit - fixed) {
        hazards.push_back(shared_memory_hazard(study, *launch,
                                               std::min<std::int64_t>(dynamic, INT32_MAX) + fixed));
      }
    }
  }
  for (const Node* function : study.code.functions()) {
    for (const Node* call : find_all(*function, [](const Node& node) {
           return node.name.ends_with("FuncSetAttribute") &&
                  contains(node[1].name, "MaxDynamicShared");
         })) {
      if (const auto bytes = study.code.constant_of((*call)[2]); bytes > limit) {
        hazards.push_back(shared_memory_hazard(study, *call, bytes.value_or(0)));
      }
    }
  }
}

void find_launch_bounds(const Study& study, Hazards& hazards) {
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    const auto arguments =
        source[index].is("__launch_bounds__") ? source.items(index + 1) : std::vector<TokenRange>();
    const bool splits_template = !arguments.empty() && contains(source.spell(arguments[0]), "<") &&
                                 !contains(source.spell(arguments[0]), "<<");
    if (arguments.size() > 1 && !splits_template && !source[index - 1].is("define")) {
      hazards.push_back(
          {.place = place_of(source, index),
           .kind = HazardKind::launch_bounds,
           .certainty = Certainty::harmless,
           .cause = "On AMD the second argument is waves for each SIMD, not blocks for each "
                    "multiprocessor. It changes the speed, not the result.",
           .repair = "Drop it, and measure before setting it again.",
           .edits = {source.replace({arguments[0].end, arguments.back().end}, "")}});
    }
  });
}

// Clang keeps nothing of such a launch.
void find_device_launches(const Study& study, Hazards& hazards) {
  for (const Node* function : study.code.functions()) {
    if ((!function->is_kernel && !function->is_device) ||
        !study.sources.contains(function->place.file)) {
      continue;
    }
    const SourceText& source = study.sources.at(function->place.file);
    for (std::size_t index = source.token_at(function->begin);
         source.offset_of(index) < function->end; ++index) {
      if (source.spell({index, index + 3}) == "<<<") {
        hazards.push_back(
            {.place = place_of(source, index),
             .kind = HazardKind::device_launch,
             .cause = "HIP cannot launch a kernel from device code.",
             .repair = "Launch from the host, or keep a queue of work within one kernel."});
      }
    }
  }
}

void find_float_atomics(const Study& study, Hazards& hazards) {
  if (!study.target.architecture.starts_with("gfx90a")) {
    return;
  }
  for (const Kernel& kernel : kernels_of(study.code)) {
    for (const Node* call : kernel.find([](const Node& node) {
           return node.is(NodeKind::call, "atomicAdd") &&
                  (node.type == "float" || node.type == "double");
         })) {
      hazards.push_back(
          {.place = call->place,
           .kind = HazardKind::float_atomics,
           .certainty = Certainty::harmless,
           .cause = "On MI200 a floating-point atomicAdd is a slow compare-and-swap loop.",
           .repair = "Compile with -munsafe-fp-atomics, if it only touches "
                     "coarse-grained memory such as hipMalloc's."});
    }
  }
}

void find_derived_bandwidth(const Study& study, Hazards& hazards) {
  const auto is_part = [](const char* member, const char* attribute) {
    return [=](const Node& node) {
      return node.is(NodeKind::member, member) ||
             (node.is(NodeKind::unary, "&") && (*node.parent)[1].name == attribute);
    };
  };
  for (const Node* function : study.code.functions()) {
    for (const Node* product :
         find_all(*function, [](const Node& node) { return node.is(NodeKind::binary, "*"); })) {
      const auto is_clock = is_part("memoryClockRate", "cudaDevAttrMemoryClockRate");
      const auto is_bus = is_part("memoryBusWidth", "cudaDevAttrGlobalMemoryBusWidth");
      const auto meets = [&](const Node& one, const Node& other) {
        return study.code.depends_on(one, is_clock) && study.code.depends_on(other, is_bus);
      };
      if (meets((*product)[0], (*product)[1]) || meets((*product)[1], (*product)[0])) {
        hazards.push_back({.place = product->place,
                           .kind = HazardKind::memory_clock_bandwidth,
                           .cause = "On AMD, twice the memory clock times the bus is 2 to 8 times "
                                    "below the bandwidth.",
                           .repair =
                               "Take the part's own figure, which assay device --model derives, "
                               "or measure it with assay ceilings."});
      }
    }
  }
}

}  // namespace

void find_resource_hazards(const Study& study, Hazards& hazards) {
  for (const auto find : {find_shared_memory, find_launch_bounds, find_device_launches,
                          find_float_atomics, find_derived_bandwidth}) {
    find(study, hazards);
  }
}

}  // namespace assay::port
