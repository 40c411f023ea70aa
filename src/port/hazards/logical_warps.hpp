// Logical warps: each half of a 64-lane wave is made to behave as one CUDA warp, by way of the
// support header warp32.h. This one rewrite repairs every hazard about a warp's width.
#pragma once

#include "port/source/text.hpp"
#include "port/syntax/tree.hpp"

namespace assay::port {

/// Edits that turn each warp intrinsic and each warpSize of these files into warp32.h's.
std::vector<Edit> keep_warps_of_32(const std::vector<const SourceText*>& files);

/// Where host code asks the device for the size of its waves.
std::vector<Place> places_asking_wave_size(const std::vector<const SourceText*>& files);

/// The repair of one warp intrinsic, in words.
std::string advice_to_call_logical(std::string_view intrinsic);

}  // namespace assay::port
