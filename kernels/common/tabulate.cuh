#pragma once

#include "common/grid.cuh"

namespace assay::kernels {

template <class Function>
__global__ void tabulate_kernel(double* values, std::size_t count, Function function) {
  for (std::size_t index = thread_index(); index < count; index += grid_stride()) {
    values[index] = function(index);
  }
}

/// The function that only reads an array.
struct Widened {
  const float* values;

  __device__ double operator()(std::size_t index) const { return values[index]; }
};

/// values[i] = function(i) on the GPU: the whole of most references.
template <class Function>
void tabulate(Stream stream, double* values, std::size_t count, Function function) {
  constexpr std::size_t threads = 256;
  constexpr std::size_t items_per_thread = 4;
  tabulate_kernel<<<grid_for(ceil_div(count, items_per_thread), threads), threads, 0, stream>>>(
      values, count, function);
}

}  // namespace assay::kernels
