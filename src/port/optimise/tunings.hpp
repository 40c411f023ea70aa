// Changes that keep a kernel's results, and may make it faster.
#pragma once

#include "base/enum_names.hpp"
#include "port/source/project.hpp"
#include "port/syntax/code.hpp"
#include "record/diagnosis.hpp"

#include <array>
#include <cstdint>

namespace assay::port {

enum class TuningKind : std::uint8_t {
  block_size,
  launch_bounds,
  lds_padding,
  restrict_pointers,
  unroll,
  vector_loads,
  wave_reduction,
};

constexpr auto enum_names(TuningKind) {
  return std::array{"block-size", "launch-bounds", "lds-padding",   "restrict",
                    "unroll",     "vector-loads",  "wave-reduction"};
}

struct Tuning {
  std::string program;
  std::string kernel;
  TuningKind kind = TuningKind::block_size;
  std::string description;

  /// Tunings of one kernel that share a slot exclude each other, as two block sizes do.
  std::string slot;
  std::vector<Edit> edits;  ///< Their offsets refer to the port before any tuning.
};

/// The tunings that are legal as far as the syntax tree shows. `tree` is a folder that holds a copy
/// of `sources`, for the parser to read.
std::vector<Tuning> plan_tunings(const fs::path& tree, const Project& project,
                                 const Sources& sources);

/// Whether this kind of tuning is a usual cure for the bottleneck.
bool is_remedy_for(TuningKind kind, Bottleneck bottleneck);

}  // namespace assay::port
