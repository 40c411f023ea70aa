// Has the installed Thrust use its own host back end for the device too.
#pragma once

#if !__has_include_next(<thrust/detail/config.h>)
#error "the lane model does not model Thrust until it is installed; install libthrust-dev"
#else

#include "../../cuda_runtime.h"

#undef THRUST_DEVICE_SYSTEM
#define THRUST_DEVICE_SYSTEM THRUST_DEVICE_SYSTEM_CPP

// Thrust must take this for a host compiler.
#pragma push_macro("__CUDACC__")
#pragma push_macro("__CUDA_ARCH__")
#pragma push_macro("__NVCC__")
#undef __CUDACC__
#undef __CUDA_ARCH__
#undef __NVCC__
#include_next <thrust/detail/config.h>
#pragma pop_macro("__CUDACC__")
#pragma pop_macro("__CUDA_ARCH__")
#pragma pop_macro("__NVCC__")

namespace assay::lanes {
static const bool are_unseen_waits_allowed = abi::allow_unseen_waits();
}  // namespace assay::lanes

#endif
