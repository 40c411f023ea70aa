// The precision class of a variant that states none.
#pragma once

#include "harness/problem/buffers.hpp"

#include <assay/precision.hpp>

#include <deque>

namespace assay {

struct DefaultPrecision {
  Precision named;  ///< Picks the baseline and the peak.
  Precision
      bounded;  ///< Sets the error bound. Inputs in FP8 or FP4 need no rounding, so it is wider.
};

DefaultPrecision default_precision(const std::deque<DeclaredBuffer>& buffers);

}  // namespace assay
