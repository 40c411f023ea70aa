#pragma once

#include "lanes/rewrite/syntax.hpp"

namespace assay::lanes {

/// A GPU compiler preprocesses a file twice: for the device, with __CUDA_ARCH__ or its like
/// defined, and for the host. This makes one text of the two passes. A host function's body comes
/// from the host's pass, and all else from the device's. A `__host__ __device__` function whose two
/// bodies differ becomes `{ if (on_device()) DEVICE_BODY else HOST_BODY }`.
std::vector<Token> merge_passes(const TokenList& device, const TokenList& host);

}  // namespace assay::lanes
