// What a straight translation gets wrong, and the edits that put it right.
#pragma once

#include "port/hazards/kind.hpp"
#include "port/source/platform.hpp"
#include "port/source/text.hpp"
#include "port/syntax/code.hpp"

namespace assay::port {

/// Running the baseline may show that a likely hazard is harmless, or that a lesser one is not.
enum class Certainty : std::uint8_t { harmless, possible, likely, certain };

enum class Remedy : std::uint8_t {
  edits,          ///< Its own. With none, it is left to the user.
  logical_warps,  ///< Those too, and all of the program's warps become 32-lane ones.
};

/// Where the compiler objects, if only it can tell whether the edits are needed to compile.
enum class Doubt : std::uint8_t { none, at_its_line, elsewhere };

struct Hazard {
  Place place;  ///< In the translated text, as are the edits.
  HazardKind kind = HazardKind::does_not_compile;
  Certainty certainty = Certainty::certain;
  std::string cause;
  std::string repair;
  Remedy remedy = Remedy::edits;
  std::vector<Edit> edits;

  /// The least that lets the baseline compile.
  std::vector<Edit> baseline_edits;

  /// A harmless hazard that the compiler does not confirm is none at all.
  Doubt doubt = Doubt::none;
  bool tests_header_guard = false;

  std::set<std::string> kernels;  ///< Those that may run it.
};

inline bool breaks(const Hazard& hazard) { return hazard.certainty >= Certainty::likely; }

using Hazards = std::vector<Hazard>;

/// One program, translated and parsed.
struct Study {
  const Platform& target;
  const Sources& sources;
  std::vector<const SourceText*> files;  ///< The program's own.
  Code code;
  std::vector<Diagnostic> diagnostics;

  /// Lines that NVIDIA's device compiler skips, and AMD's.
  std::set<Place> skipped_on_nvidia;
  std::set<Place> skipped_on_amd;

  /// Lines that the port's compiler will skip.
  std::set<Place> dead;

  /// Calls `visit(source, index)` for each token that the port's compiler will read.
  template <class Visit>
  void for_each_token(const Visit& visit) const {
    for (const SourceText* source : files) {
      for (std::size_t index = 0; index < source->size(); ++index) {
        if (!dead.contains({source->file(), (*source)[index].line})) {
          visit(*source, index);
        }
      }
    }
  }

  /// Calls `visit(source, include)` likewise.
  template <class Visit>
  void for_each_include(const Visit& visit) const {
    for (const SourceText* source : files) {
      for (const Include& include : source->includes()) {
        if (!dead.contains({source->file(), (*source)[include.tokens.begin].line})) {
          visit(*source, include);
        }
      }
    }
  }
};

inline Place place_of(const SourceText& source, std::size_t index) {
  return {source.file(), source[index].line};
}

/// Tests of __CUDA_ARCH__. It settles which lines are dead, so it comes before the others.
void find_architecture_branches(Study& study, Hazards& hazards);

void find_toolkit_macros(const Study& study, Hazards& hazards);
void find_warp_hazards(const Study& study, Hazards& hazards);
void find_mask_hazards(const Study& study, Hazards& hazards);
void find_spin_locks(const Study& study, Hazards& hazards);
void find_inline_ptx(const Study& study, Hazards& hazards);
void find_resource_hazards(const Study& study, Hazards& hazards);
void find_library_hazards(const Study& study, Hazards& hazards);
void find_dialect_hazards(const Study& study, Hazards& hazards);

/// Makes every warp of these files a logical one of 32 lanes.
std::vector<Edit> keep_warps_of_32(const std::vector<const SourceText*>& files);

/// Where host code asks the device for the size of its waves.
std::vector<Place> places_asking_wave_size(const std::vector<const SourceText*>& files);

}  // namespace assay::port
