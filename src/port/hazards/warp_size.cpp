// Uses of warpSize. In CUDA it is interchangeable with 32, and code mixes the two freely:
//   int lane = threadIdx.x % warpSize;
//   int warp = threadIdx.x / 32;
// On AMD warpSize is 64, and the two lines no longer describe the same warps.
#include "base/text.hpp"
#include "port/hazards/warps.hpp"

#include <fmt/core.h>

namespace assay::port {
namespace {

/// The part of a launch that counts threads in 32s, or null. That is a factor, as in
/// `<<<rows * 32 / 256, 256>>>`, or else the launch itself if its block is 32 threads wide.
const Node* count_of_32_in_launch(const Code& code, const Node& launch) {
  const Node& configuration = launch.launch_configuration();
  // Where the host has asked the device for the width, a 32 beside it is about something else.
  if (code.depends_on(configuration, is_asked_wave_size)) {
    return nullptr;
  }
  const auto scales_by_32 = [&](const Node& node) {
    const bool scales = node.is_binary("*") || node.is_binary("/");
    return scales && (code.constant_of(node.left()) == 32 || code.constant_of(node.right()) == 32);
  };
  if (const Node* const factor = code.find_dependency(configuration, scales_by_32)) {
    return factor;
  }
  const auto block = code.extent_of(launch.launch_block());
  return block && block->front() == 32 ? &launch : nullptr;
}

/// The kernel's own, or failing those its launches'.
Nodes counts_of_32_for(const WarpStudy& warps) {
  if (!warps.literal_32s.empty()) {
    return warps.literal_32s;
  }
  Nodes counts;
  for (const Node* launch : warps.kernel.launches()) {
    if (const Node* const count = count_of_32_in_launch(warps.code, *launch)) {
      counts.push_back(count);
    }
  }
  return counts;
}

/// Either side of a mixture may be the one that is wrong, so both are reported.
void judge_kernels_wave_sizes(const WarpStudy& warps, Hazards& hazards) {
  const Nodes counts_of_32 = counts_of_32_for(warps);
  const char* const counter =
      warps.literal_32s.empty() ? "the kernel's launch" : "other code of the kernel";
  for (const Node* use : warps.wave_sizes) {
    if (counts_of_32.empty()) {
      warps.report(*use, HazardKind::warpsize_follows_wave, Certainty::possible,
                   "warpSize is 64 here, which is right only if all that depends on it follows.",
                   hazards);
    } else {
      warps.report(*use, HazardKind::warpsize_mixed_with_32, Certainty::likely,
                   fmt::format("warpSize is 64 here, but {} counts in warps of 32.", counter),
                   hazards);
    }
  }
  for (const Node* count : counts_of_32) {
    warps.report(*count, HazardKind::warpsize_mixed_with_32, Certainty::likely,
                 "This counts in warps of 32, but the kernel also follows warpSize, which is 64.",
                 hazards);
  }
}

/// `kernel<<<1, 4 * properties.warpSize>>>()` gives a kernel that counts in 32s eight warps.
void judge_hosts_wave_sizes(const WarpStudy& warps, Hazards& hazards) {
  for (const Node* launch : warps.kernel.launches()) {
    if (const Node* const asked = warps.code.find_dependency(*launch, is_asked_wave_size)) {
      warps.report(*asked, HazardKind::warpsize_mixed_with_32, Certainty::likely,
                   fmt::format("The device reports 64 here, but {} counts in warps of 32.",
                               warps.kernel.root().name),
                   hazards);
    }
  }
}

/// The WIDTH of `1 << (index % WIDTH)`, if it is a name for 32 that a shuffle also takes as its
/// width. Otherwise null.
const Node* word_size_shared_with_shuffle(const WarpStudy& warps, const Node& bit_number) {
  const Node& word_size = warps.code.resolved(bit_number).right();
  const bool is_named = word_size.is_from_macro() || !word_size.declaration.empty();
  if (word_size.value != 32 || !is_named) {
    return nullptr;
  }
  const auto has_it_as_width = [&](const Node* node) {
    if (warp_call_of(*node) == nullptr) {
      return false;
    }
    // A macro has no declaration in the tree, so it is known by the line that defines it.
    const Node& width = shuffle_width_of(*node);
    return word_size.is_from_macro() ? width.spelled == word_size.spelled
                                     : width.declaration == word_size.declaration;
  };
  return std::ranges::any_of(warps.literal_32s, has_it_as_width) ? &word_size : nullptr;
}

std::vector<Edit> wave_size_as_literal(const SourceText& source, unsigned line,
                                       const Platform& target) {
  std::vector<Edit> edits;
  for (std::size_t index = 0; index < source.size(); ++index) {
    if (source[index].is("warpSize") && source[index].line == line) {
      edits.push_back(source.replace(index, target.has_wave_64() ? "64" : "32"));
    }
  }
  return edits;
}

}  // namespace

void find_mixed_widths(const WarpStudy& warps, Hazards& hazards) {
  if (!warps.wave_sizes.empty()) {
    judge_kernels_wave_sizes(warps, hazards);
  }
  if (!warps.literal_32s.empty()) {
    judge_hosts_wave_sizes(warps, hazards);
  }
}

void find_lane_bit_words(const WarpStudy& warps, Hazards& hazards) {
  const auto is_bit_of_32_bit_word = [&](const Node& node) {
    return node.is_binary("<<") && node.bytes == 4 && warps.code.constant_of(node.left()) == 1;
  };
  for (const Node* shift : warps.kernel.find(is_bit_of_32_bit_word)) {
    const Node& bit_number = shift->right();
    if (warps.code.depends_on(bit_number, is_wave_size)) {
      warps.report(*shift, HazardKind::word_and_warp_size, Certainty::likely,
                   "The size of a warp stands for the bits of a word here, and a word has only 32.",
                   hazards);
    } else if (const Node* const constant = word_size_shared_with_shuffle(warps, bit_number)) {
      warps.report(
          *constant, HazardKind::word_and_warp_size, Certainty::harmless,
          "One constant is both the bits of a word and the lanes of a warp. It is right at 32; "
          "split it before making either 64.",
          hazards);
    }
  }
}

// The headers that clang reads make warpSize no constant, as ROCm 7 does. So clang's own
// diagnostics show every place that needs one.
void find_constant_wave_sizes(const Study& study, Hazards& hazards) {
  const bool target_rejects_it = study.target.rocm.first >= 7;
  for (const Diagnostic& diagnostic : study.diagnostics) {
    const SourceText* const source = study.source_at(diagnostic.place);
    if (source == nullptr ||
        !contains(diagnostic.text, "initializer of 'warpSize' is not a constant")) {
      continue;
    }
    Hazard hazard{.place = diagnostic.place,
                  .kind = HazardKind::warpsize_constant_expression,
                  .certainty = Certainty::possible,
                  .cause = "From ROCm 7 on, warpSize is no constant expression.",
                  .repair = "Use the constant 32, with logical warps of 32 lanes throughout.",
                  .remedy = Remedy::logical_warps};
    if (target_rejects_it) {
      hazard.certainty = Certainty::certain;
      hazard.baseline_edits = wave_size_as_literal(*source, diagnostic.place.line, study.target);
    }
    hazards.push_back(std::move(hazard));
  }
}

}  // namespace assay::port
