// Comes before a file whose syntax tree assay port reads. The lane model's headers declare the
// runtime, so no toolkit is needed.
#pragma once

#define __global__ __attribute__((global))
#define __device__ __attribute__((annotate("device")))
#define __host__
#define __shared__ __attribute__((annotate("shared")))
#define __constant__
#define __managed__
#define __launch_bounds__(...)
#define __maxnreg__(...)
#define __cluster_dims__(...)

// Clang drops a call from one side to the other, so every function belongs to both.
#pragma clang force_cuda_host_device begin

#include "../hip/hip_runtime.h"

extern "C" int __hipPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes = 0,
                                          hipStream_t stream = nullptr);
