// The runtime's header, and the names that let one source serve CUDA and HIP.
#pragma once

#ifdef ASSAY_HIP
#include <hip/hip_runtime.h>
#else
#include <cuda_runtime_api.h>
#endif

#include <assay/gpu.hpp>

namespace assay::gpu {

using CallStatus = ASSAY_GPU(Error_t);
using StreamHandle = ASSAY_GPU(Stream_t);

#ifdef ASSAY_HIP
constexpr const char* api_name = "hip";
#else
constexpr const char* api_name = "cuda";
#endif

}  // namespace assay::gpu
