#pragma once

#include <assay/lanes/model/runtime_api.hpp>

namespace assay::lanes {

/// Keeps an error for cudaGetLastError, and returns it.
cudaError_t note_error(cudaError_t error);

}  // namespace assay::lanes
