#pragma once

#include <assay/gpu.hpp>

namespace assay::kernels {

/// The sum over a wave of any width, in its first lane.
template <class T>
__device__ T wave_sum(T value) {
  for (int offset = warpSize / 2; offset > 0; offset /= 2) {
#if defined(__HIPCC__) || defined(__HIP__)
    value += __shfl_down(value, offset);
#else
    value += __shfl_down_sync(0xFFFFFFFFU, value, offset);
#endif
  }
  return value;
}

/// The sum over a block of whole waves, in thread 0. Two calls need a barrier between them.
template <class T>
__device__ T block_sum(T value) {
  constexpr unsigned max_waves = 32;
  __shared__ T wave_sums[max_waves];
  const unsigned wave_size = warpSize;
  value = wave_sum(value);
  if (threadIdx.x % wave_size == 0) {
    wave_sums[threadIdx.x / wave_size] = value;
  }
  __syncthreads();
  return wave_sum(threadIdx.x < blockDim.x / wave_size ? wave_sums[threadIdx.x] : T{0});
}

}  // namespace assay::kernels
