// Removes: short runs in DRAM and too few bytes in flight. Tiles are 64 a side, and each access is
// 16 bytes where the shape keeps rows aligned.
#include "transpose/through_tile.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned side = 64;
constexpr unsigned threads = 512;
constexpr unsigned vectors_per_row = side / 4;
constexpr unsigned rows_per_step = threads / vectors_per_row;
constexpr unsigned steps = side / rows_per_step;

/// Both sizes must be multiples of four.
__global__ void __launch_bounds__(threads)
    transpose_vectorised(const float4* __restrict__ in, float4* __restrict__ out, std::size_t rows,
                         std::size_t columns) {
  __shared__ float tile[side][side + 1];
  const unsigned x = threadIdx.x % vectors_per_row * 4;
  const unsigned first_y = threadIdx.x / vectors_per_row;
  const std::size_t top = std::size_t{blockIdx.x} * side;
  for (std::size_t left = std::size_t{blockIdx.y} * side; left < columns;
       left += std::size_t{gridDim.y} * side) {
    float4 loaded[steps] = {};
#pragma unroll
    for (unsigned step = 0; step < steps; ++step) {
      if (const unsigned y = first_y + step * rows_per_step; top + y < rows && left + x < columns) {
        loaded[step] = in[((top + y) * columns + left + x) / 4];
      }
    }
#pragma unroll
    for (unsigned step = 0; step < steps; ++step) {
      float* to = &tile[first_y + step * rows_per_step][x];
      to[0] = loaded[step].x;
      to[1] = loaded[step].y;
      to[2] = loaded[step].z;
      to[3] = loaded[step].w;
    }
    __syncthreads();
#pragma unroll
    for (unsigned step = 0; step < steps; ++step) {
      if (const unsigned y = first_y + step * rows_per_step; left + y < columns && top + x < rows) {
        out[((left + y) * rows + top + x) / 4] =
            make_float4(tile[x][y], tile[x + 1][y], tile[x + 2][y], tile[x + 3][y]);
      }
    }
    __syncthreads();
  }
}

ASSAY_EXTEND(transpose, p) {
  const problems::Transpose t(p);
  const bool is_aligned = t.rows % 4 == 0 && t.columns % 4 == 0;
  p.variant("tuned",
            [=](Stream stream) {
              if (is_aligned) {
                transpose_vectorised<<<tile_grid(t, side), threads, 0, stream>>>(
                    reinterpret_cast<const float4*>(t.in.data()),
                    reinterpret_cast<float4*>(t.out.data()), t.rows, t.columns);
              } else {
                launch_through_tile<side, threads / side, 1>(t, stream);
              }
            })
      .note(is_aligned ? "64 x 64 tiles, 16-byte accesses"
                       : "64 x 64 tiles; unaligned, so 4-byte accesses");
}

}  // namespace
}  // namespace assay::kernels
