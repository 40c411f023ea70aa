#include "sgemm/product.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned side = 32;
constexpr unsigned rows_per_thread = 4;

// Tiled just enough to check 8192 cubed in a fraction of a second.
__global__ void multiply_in_double(Product g, double* expected) {
  __shared__ double a_tile[side][side];
  __shared__ double b_tile[side][side];
  const unsigned x = threadIdx.x;
  const unsigned y = threadIdx.y * rows_per_thread;
  const std::size_t top = g.tile_top(side);
  const std::size_t column = g.tile_left(side) + x;
  double sums[rows_per_thread] = {};
  for (std::size_t first = 0; first < g.k; first += side) {
    for (unsigned row = y; row < y + rows_per_thread; ++row) {
      a_tile[row][x] = g.a_at(top + row, first + x);
      b_tile[row][x] = g.b_at(first + row, column);
    }
    __syncthreads();
    for (unsigned step = 0; step < side; ++step) {
      for (unsigned i = 0; i < rows_per_thread; ++i) {
        sums[i] += a_tile[y + i][step] * b_tile[step][x];
      }
    }
    __syncthreads();
  }
  for (unsigned i = 0; i < rows_per_thread; ++i) {
    if (top + y + i < g.m && column < g.n) {
      expected[(top + y + i) * g.n + column] = sums[i];
    }
  }
}

ASSAY_EXTEND(sgemm, p) {
  const problems::Sgemm problem(p);
  p.expect_on_gpu(problem.c, [=](Stream stream, double* expected) {
    const Product g(problem);
    multiply_in_double<<<g.tiles(side), dim3(side, side / rows_per_thread), 0, stream>>>(g,
                                                                                         expected);
  });
}

}  // namespace
}  // namespace assay::kernels
