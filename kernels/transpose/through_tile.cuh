// A transpose by way of shared memory, so that both the reads and the writes run along rows.
#pragma once

#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {

/// A block of side x `height` threads moves square tiles whose rows are `padding` floats too long.
/// Consecutive blocks go down the input, so that their writes join up into long runs.
template <unsigned side, unsigned height, unsigned padding>
__global__ void __launch_bounds__(side* height)
    transpose_through_tile(const float* __restrict__ in, float* __restrict__ out, std::size_t rows,
                           std::size_t columns) {
  __shared__ float tile[side][side + padding];
  const unsigned x = threadIdx.x;
  const std::size_t top = std::size_t{blockIdx.x} * side;
  for (std::size_t left = std::size_t{blockIdx.y} * side; left < columns;
       left += std::size_t{gridDim.y} * side) {
#pragma unroll
    for (unsigned step = 0; step < side; step += height) {
      if (const unsigned y = step + threadIdx.y; top + y < rows && left + x < columns) {
        tile[y][x] = in[(top + y) * columns + left + x];
      }
    }
    __syncthreads();
#pragma unroll
    for (unsigned step = 0; step < side; step += height) {
      if (const unsigned y = step + threadIdx.y; left + y < columns && top + x < rows) {
        out[(left + y) * rows + top + x] = tile[x][y];
      }
    }
    __syncthreads();
  }
}

inline dim3 tile_grid(const problems::Transpose& t, unsigned side) {
  constexpr std::size_t max_grid_y = 65535;
  const std::size_t across = ceil_div(t.columns, side);
  return {blocks(t.rows, side), static_cast<unsigned>(across < max_grid_y ? across : max_grid_y)};
}

template <unsigned side, unsigned height, unsigned padding>
void launch_through_tile(const problems::Transpose& t, Stream stream) {
  transpose_through_tile<side, height, padding>
      <<<tile_grid(t, side), dim3(side, height), 0, stream>>>(t.in, t.out, t.rows, t.columns);
}

}  // namespace assay::kernels
