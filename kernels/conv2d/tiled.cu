// Removes: the loads and tests for every multiply. A block keeps its tile and halo in shared
// memory, and each thread sums a column of eight outputs. At the usual widths the loops unroll,
// and the compiler loads each value once for all the outputs that use it.
#include "common/grid.cuh"
#include "conv2d/convolution.hpp"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned tile_columns = 64;
constexpr unsigned thread_rows = 4;
constexpr unsigned outputs_per_thread = 8;
constexpr unsigned tile_rows = thread_rows * outputs_per_thread;
constexpr unsigned threads = tile_columns * thread_rows;

// The widest filter whose tile and weights fit the 48 KiB that every GPU gives a block.
constexpr std::size_t max_width = 51;

constexpr std::size_t shared_bytes(std::size_t width) {
  return ((tile_rows + width - 1) * (tile_columns + width - 1) + width * width) * sizeof(float);
}
static_assert(shared_bytes(max_width) <= std::size_t{48} * 1024);

/// `fixed_width` is the filter's width, or 0 if that is known only at run time.
template <unsigned fixed_width>
__global__ void __launch_bounds__(threads) conv2d_tiled(Convolution conv, float* __restrict__ out) {
  extern __shared__ float shared[];
  const unsigned width = fixed_width != 0 ? fixed_width : static_cast<unsigned>(conv.width);
  const unsigned pitch = tile_columns + width - 1;
  const unsigned tile_size = (tile_rows + width - 1) * pitch;
  float* tile = shared;
  float* weights = shared + tile_size;
  for (unsigned tap = threadIdx.x; tap < width * width; tap += threads) {
    weights[tap] = conv.weights[tap];
  }

  const unsigned x = threadIdx.x % tile_columns;
  const unsigned y = threadIdx.x / tile_columns * outputs_per_thread;
  const std::size_t across = ceil_div(conv.columns, tile_columns);
  for (std::size_t index = blockIdx.x; index < across * ceil_div(conv.rows, tile_rows);
       index += gridDim.x) {
    const std::size_t top = index / across * tile_rows;
    const std::size_t left = index % across * tile_columns;
#pragma unroll 4
    for (unsigned cell = threadIdx.x; cell < tile_size; cell += threads) {
      const std::size_t row = top + cell / pitch - width / 2;
      const std::size_t column = left + cell % pitch - width / 2;
      tile[cell] =
          row < conv.rows && column < conv.columns ? conv.in[row * conv.columns + column] : 0;
    }
    __syncthreads();

    float sums[outputs_per_thread] = {};
#pragma unroll
    for (unsigned j = 0; j < width; ++j) {
#pragma unroll
      for (unsigned i = 0; i < width; ++i) {
#pragma unroll
        for (unsigned output = 0; output < outputs_per_thread; ++output) {
          sums[output] += weights[i * width + j] * tile[(y + output + i) * pitch + x + j];
        }
      }
    }
#pragma unroll
    for (unsigned output = 0; output < outputs_per_thread; ++output) {
      if (top + y + output < conv.rows && left + x < conv.columns) {
        out[(top + y + output) * conv.columns + left + x] = sums[output];
      }
    }
    __syncthreads();
  }
}

auto kernel_for(std::size_t width) {
  switch (width) {
    case 3: return conv2d_tiled<3>;
    case 5: return conv2d_tiled<5>;
    case 7: return conv2d_tiled<7>;
    default: return conv2d_tiled<0>;
  }
}

ASSAY_EXTEND(conv2d, p) {
  const problems::Conv2d problem(p);
  const std::size_t tiles =
      ceil_div(problem.rows, tile_rows) * ceil_div(problem.columns, tile_columns);
  p.variant(
       "tiled",
       [=](Stream stream) {
         const auto kernel = kernel_for(problem.width);
         kernel<<<grid_for_tiles(tiles, threads), threads, shared_bytes(problem.width), stream>>>(
             Convolution(problem), problem.out);
       })
      .note("shared-memory tile, eight outputs a thread")
      .skip_if(problem.width > max_width, "a filter wider than 51 does not fit in shared memory");
}

}  // namespace
}  // namespace assay::kernels
