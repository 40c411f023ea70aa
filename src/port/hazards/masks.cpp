// The masks of the _sync intrinsics, and __syncwarp. HIP is stricter than CUDA in three ways: it
// has these calls by default only from ROCm 7, a mask must have 64 bits, and a mask must equal the
// active lanes exactly. So `__shfl_sync(0xffffffff, x, 0)` does not even compile.
#include "base/text.hpp"
#include "port/hazards/lanes.hpp"
#include "port/hazards/logical_warps.hpp"
#include "port/hazards/rules.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

constexpr std::int64_t mask_of_32_lanes = 0xffffffff;
constexpr std::int64_t mask_of_64_lanes = -1;

const Node& mask_argument_of(const Node& call) { return call.argument(0); }

/// The tokens that spell a call's name. For a call in a macro's body only the line is known, so
/// every token with that name on the line is returned.
std::vector<std::size_t> name_tokens_of_call(const SourceText& source, const Node& call) {
  const unsigned line = call.spelled.line;
  const std::size_t first = call.is_from_macro() ? 0 : source.token_at(call.begin);
  std::vector<std::size_t> found;
  for (std::size_t index = first; index < source.size() && source[index].line <= line; ++index) {
    if (source[index].line != line || !source[index].is(call.name)) {
      continue;
    }
    found.push_back(index);
    if (!call.is_from_macro()) {
      break;
    }
  }
  return found;
}

/// The baseline's quick fix for a 32-bit mask: `~0ull` for a full one, and a cast for any other.
std::vector<Edit> edits_to_widen_mask(const Study& study, const Node& call) {
  const SourceText* const source = study.source_at(call.spelled);
  if (source == nullptr) {
    return {};
  }
  const auto value = study.code.constant_of(mask_argument_of(call));
  const bool is_full = value && (*value & mask_of_32_lanes) == mask_of_32_lanes;
  std::vector<Edit> edits;
  for (const std::size_t name : name_tokens_of_call(*source, call)) {
    const std::vector<TokenRange> arguments = source->items(name + 1);
    if (arguments.empty()) {
      continue;
    }
    const TokenRange mask = arguments.front();
    if (is_full) {
      edits.push_back(source->replace(mask, "~0ull"));
    } else {
      edits.push_back(source->insert(source->offset_of(mask.begin), "(unsigned long long)("));
      edits.push_back(source->insert(source->end_of(mask.end - 1), ")"));
    }
  }
  return edits;
}

Hazard mask_hazard(const Node& call, HazardKind kind, Certainty certainty, std::string cause) {
  return {.kind = kind,
          .certainty = certainty,
          .cause = std::move(cause),
          .repair = advice_to_call_logical(call.name),
          .remedy = Remedy::logical_warps};
}

/// A block of 96 threads is three full warps, but its second wave is half empty.
bool block_ends_in_partial_wave(const std::array<std::int64_t, 3>& block) {
  // The remainders are taken first because the product could overflow.
  const auto [x, y, z] = block;
  return ((x % 64) * (y % 64) * (z % 64)) % 64 != 0;
}

/// Whether a 64-bit mask that is a constant can differ from the active lanes.
std::optional<Hazard> judge_mask_against_active_lanes(const Study& study, const Kernel& kernel,
                                                      const Node& call) {
  const auto mask = study.code.constant_of(mask_argument_of(call));
  if (!mask || !study.target.has_wave_64()) {
    return std::nullopt;
  }
  const auto mismatch = [&](Certainty certainty, const char* reason) {
    return mask_hazard(call, HazardKind::mask_not_active_lanes, certainty,
                       fmt::format("HIP wants the mask of {} to equal the active lanes, and {}.",
                                   call.name, reason));
  };
  const bool is_in_first_warp = kernel.is_in_first_warp(call);

  // `0xffffffffull` is right only where the upper half of the wave is inactive.
  if (*mask != mask_of_64_lanes) {
    if (is_in_first_warp) {
      return std::nullopt;
    }
    return mismatch(Certainty::likely, "this one leaves out lanes 32 to 63");
  }

  // `~0ull` is right only where all 64 lanes are active.
  const bool has_partial_wave = std::ranges::any_of(kernel.blocks(), block_ends_in_partial_wave);
  if (is_in_first_warp || (has_partial_wave && guards_of(call).empty())) {
    return mismatch(Certainty::likely, "only half of the wave comes here");
  }
  // A guard that lets whole warps through may split a wave, unless it counts in warpSize.
  const auto may_split_wave = [&](const Node& guard) {
    return kernel.varies_by_thread(guard) && !study.code.depends_on(guard, is_wave_size);
  };
  if (has_partial_wave || kernel.is_always_guarded(call, may_split_wave)) {
    return mismatch(Certainty::possible, "half of a wave may come here alone");
  }
  return std::nullopt;
}

bool mask_has_64_bits(const Code& code, const Node& mask) {
  // Where a template hides the type, only a mask that comes from a ballot is taken to be wide.
  if (mask.bytes == 0) {
    return code.depends_on(mask, warp_call_of);
  }
  return mask.bytes == 8;
}

std::optional<Hazard> judge_sync_call(const Study& study, const Kernel& kernel, const Node& call) {
  const WarpCall& intrinsic = *warp_call_of(call);

  // __activemask takes no mask, but HIP added it together with the calls that do.
  const bool is_sync_builtin = intrinsic.has_mask || call.name == "__activemask";
  if (is_sync_builtin && !study.target.has_sync_builtins()) {
    const bool is_barrier = intrinsic.operation == WarpOperation::barrier;
    const auto [major, minor] = study.target.rocm;
    return mask_hazard(
        call, is_barrier ? HazardKind::syncwarp : HazardKind::sync_builtin_absent,
        Certainty::certain,
        fmt::format("ROCm {}.{} does not declare {} by default.", major, minor, call.name));
  }

  // __syncwarp() may leave its mask out.
  if (!intrinsic.has_mask || call.children.empty()) {
    return std::nullopt;
  }
  if (mask_has_64_bits(study.code, mask_argument_of(call))) {
    return judge_mask_against_active_lanes(study, kernel, call);
  }
  Hazard hazard = mask_hazard(
      call, HazardKind::sync_mask_32bit, Certainty::certain,
      fmt::format("The mask of {} has 32 bits, which fails a static_assert in HIP.", call.name));
  hazard.baseline_edits = edits_to_widen_mask(study, call);
  return hazard;
}

/// `#define __syncwarp()` is a common way to compile on an older ROCm. A wave's lanes do run in
/// lockstep, but without a fence the compiler is free to reorder their accesses to shared memory.
void find_redefined_syncwarp(const Study& study, Hazards& hazards) {
  study.for_each_token([&](const SourceText& source, std::size_t index) {
    if (!source[index].is("__syncwarp") || !source[index - 1].is("define")) {
      return;
    }
    const Directive* const definition = source.directive_of(index);
    if (definition == nullptr) {
      return;
    }
    const bool has_fence = contains(source.spell(*definition), "fence");
    hazards.push_back(
        {.place = place_of(source, index),
         .kind = HazardKind::syncwarp,
         .certainty = has_fence ? Certainty::possible : Certainty::certain,
         .cause = "__syncwarp is defined away, so the compiler may move shared memory's reads "
                  "above the other lanes' writes.",
         .repair = "Call warp32::syncwarp, which puts fences round a wave barrier.",
         .remedy = Remedy::logical_warps,
         .edits = {source.replace(*definition, "")}});
  });
}

}  // namespace

void find_mask_hazards(const Study& study, Hazards& hazards) {
  for (const Kernel& kernel : kernels_of(study.code)) {
    for (const Node* call : kernel.find(warp_call_of)) {
      if (auto hazard = judge_sync_call(study, kernel, *call)) {
        add_at_use_and_definition(std::move(*hazard), *call, hazards);
      }
    }
  }
  find_redefined_syncwarp(study, hazards);
}

}  // namespace assay::port
