#pragma once

#include "lanes/rewrite/syntax.hpp"

namespace assay::lanes {

/// A GPU compiler reads a file twice, with __CUDA_ARCH__ or its like defined and without. This
/// makes one text of the two: declarations and device functions as the device's pass has them, host
/// functions as the host's has, and both bodies for a function that runs on either.
std::vector<Token> merge_passes(const TokenList& device, const TokenList& host);

}  // namespace assay::lanes
