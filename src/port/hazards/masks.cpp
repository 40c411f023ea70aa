// The masks of the _sync calls, and __syncwarp.
#include "base/text.hpp"
#include "port/hazards/hazard.hpp"
#include "port/hazards/lanes.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

constexpr std::int64_t lower_half = 0xffffffff;

/// The tokens that spell a call's name, on the line where its text stands.
std::vector<std::size_t> tokens_of(const SourceText& source, const Node& call) {
  std::vector<std::size_t> found;
  const std::size_t first = call.is_from_macro() ? 0 : source.token_at(call.begin);
  for (std::size_t index = first; index < source.size() && source[index].line <= call.spelled.line;
       ++index) {
    if (source[index].line == call.spelled.line && source[index].is(call.name) &&
        (call.is_from_macro() || found.empty())) {
      found.push_back(index);
    }
  }
  return found;
}

/// What someone in a hurry would write: all 64 lanes for all 32, and a cast for any other mask.
std::vector<Edit> widened_mask(const Study& study, const Node& call) {
  std::vector<Edit> edits;
  if (!study.sources.contains(call.spelled.file)) {
    return edits;
  }
  const SourceText& source = study.sources.at(call.spelled.file);
  const bool is_full = (study.code.constant_of(call[0]).value_or(0) & lower_half) == lower_half;
  for (const std::size_t name : tokens_of(source, call)) {
    const std::vector<TokenRange> arguments = source.items(name + 1);
    if (!arguments.empty() && is_full) {
      edits.push_back(source.replace(arguments.front(), "~0ull"));
    } else if (!arguments.empty()) {
      edits.push_back(
          source.insert(source.offset_of(arguments.front().begin), "(unsigned long long)("));
      edits.push_back(source.insert(source.end_of(arguments.front().end - 1), ")"));
    }
  }
  return edits;
}

Hazard mask_hazard(const Node& call, HazardKind kind, Certainty certainty, std::string cause) {
  return {.place = call.place,
          .kind = kind,
          .certainty = certainty,
          .cause = std::move(cause),
          .repair = fmt::format("Call warp32::{}, which works within the caller's 32 lanes.",
                                call.name.substr(2)),
          .remedy = Remedy::logical_warps};
}

/// HIP asserts that a mask is exactly the lanes that are active.
std::optional<Hazard> inactive_lanes_in(const Study& study, const Kernel& kernel,
                                        const Node& call) {
  const auto mask = study.code.constant_of(call[0]);
  const auto hazard = [&](Certainty certainty, const char* fault) {
    return mask_hazard(call, HazardKind::mask_not_active_lanes, certainty,
                       fmt::format("HIP wants the mask of {} to equal the active lanes, and {}.",
                                   call.name, fault));
  };
  if (!mask || !study.target.has_wave_64()) {
    return std::nullopt;
  }
  const bool is_halved = kernel.is_in_first_warp(call);
  if (*mask != -1) {
    return is_halved
               ? std::nullopt
               : std::optional(hazard(Certainty::likely, "this one leaves out lanes 32 to 63"));
  }
  const bool has_half_wave = std::ranges::any_of(kernel.blocks(), [](const auto& block) {
    return block[0] % 64 * (block[1] % 64) * (block[2] % 64) % 64 != 0;
  });
  if (is_halved || (has_half_wave && guards_of(call).empty())) {
    return hazard(Certainty::likely, "only half of the wave comes here");
  }
  const auto splits_waves = [&](const Node& guard) {
    return kernel.varies_by_thread(guard) && !study.code.depends_on(guard, is_wave_size);
  };
  return has_half_wave || kernel.is_always_guarded(call, splits_waves)
             ? std::optional(hazard(Certainty::possible, "half of a wave may come here alone"))
             : std::nullopt;
}

std::optional<Hazard> fault_of_mask(const Study& study, const Kernel& kernel, const Node& call) {
  const bool is_barrier = call.name == "__syncwarp";
  if (!study.target.has_sync_builtins()) {
    return mask_hazard(call, is_barrier ? HazardKind::syncwarp : HazardKind::sync_builtin_absent,
                       Certainty::certain,
                       fmt::format("ROCm {}.{} does not declare {} by default.",
                                   study.target.rocm.first, study.target.rocm.second, call.name));
  }
  if (call.children.empty()) {
    return std::nullopt;
  }
  // A template hides the size; it is 32 bits unless the text says otherwise.
  const Node& mask = call[0];
  const bool is_wide =
      mask.bytes == 8 || (mask.bytes == 0 && study.code.depends_on(mask, warp_call_of));
  if (is_wide) {
    return inactive_lanes_in(study, kernel, call);
  }
  Hazard hazard = mask_hazard(
      call, HazardKind::sync_mask_32bit, Certainty::certain,
      fmt::format("The mask of {} has 32 bits, which fails a static_assert in HIP.", call.name));
  hazard.baseline_edits = widened_mask(study, call);
  return hazard;
}

void find_emptied_syncwarp(const Study& study, Hazards& hazards) {
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    const Directive* const directive = source.directive_of(index);
    if (source[index].is("__syncwarp") && source[index - 1].is("define") && directive != nullptr) {
      hazards.push_back(
          {.place = place_of(source, index),
           .kind = HazardKind::syncwarp,
           .certainty = contains(source.spell(*directive), "fence") ? Certainty::possible
                                                                    : Certainty::certain,
           .cause = "__syncwarp is defined away, so the compiler may move shared memory's reads "
                    "above the other lanes' writes.",
           .repair = "Call warp32::syncwarp, which puts fences round a wave barrier.",
           .remedy = Remedy::logical_warps,
           .edits = {source.replace(*directive, "")}});
    }
  });
}

}  // namespace

void find_mask_hazards(const Study& study, Hazards& hazards) {
  for (const Kernel& kernel : kernels_of(study.code)) {
    for (const Node* call : kernel.find(warp_call_of)) {
      const bool is_new = warp_call_of(*call)->has_mask ||
                          (call->name == "__activemask" && !study.target.has_sync_builtins());
      if (auto hazard = is_new ? fault_of_mask(study, kernel, *call) : std::nullopt) {
        hazards.push_back(*hazard);
        hazard->place = call->spelled;
        hazards.push_back(*hazard);
      }
    }
  }
  find_emptied_syncwarp(study, hazards);
}

}  // namespace assay::port
