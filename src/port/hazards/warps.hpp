// What the rules about a warp's width share. CUDA code assumes warps of 32 lanes. On AMD two such
// warps run as one wave of 64, warpSize is 64, and an intrinsic spans both by default.
#pragma once

#include "port/hazards/lanes.hpp"
#include "port/hazards/rules.hpp"

namespace assay::port {

/// One kernel, with the evidence of which width its author had in mind.
struct WarpStudy {
  const Platform& target;
  const Code& code;
  const Kernel& kernel;
  Nodes wave_sizes;   ///< Its uses of warpSize.
  Nodes literal_32s;  ///< Where it takes the width for 32, as `threadIdx.x % 32` does.

  /// A kernel that uses only warpSize may well be right at any width.
  [[nodiscard]] bool follows_wave() const { return !wave_sizes.empty() && literal_32s.empty(); }

  /// Adds a hazard that logical warps repair.
  void report(const Node& node, HazardKind kind, Certainty certainty, std::string cause,
              Hazards& hazards) const;
};

/// A kernel that counts both in warpSize and in 32s, or whose launch counts differently from it.
void find_mixed_widths(const WarpStudy& warps, Hazards& hazards);

/// Shuffles, ballots and votes whose results change when they span 64 lanes.
void find_wave_wide_calls(const WarpStudy& warps, Hazards& hazards);

/// `1 << lane`, where the width of a warp is also taken for the bits of a word.
void find_lane_bit_words(const WarpStudy& warps, Hazards& hazards);

/// warpSize where C++ needs a constant: `__shared__ float sums[warpSize];`.
void find_constant_wave_sizes(const Study& study, Hazards& hazards);

}  // namespace assay::port
