// A variant with a space: assay tune examples/tuned_transpose.cu
#include <assay/assay.hpp>

#ifndef TILE
#define TILE 32
#endif
#ifndef PADDING
#define PADDING 0
#endif

// A block of Tile x blockDim.y threads moves one tile.
template <unsigned Tile, unsigned Padding>
__global__ void through_tile(const float* in, float* out, std::size_t size) {
  __shared__ float tile[Tile][Tile + Padding];
  const std::size_t left = std::size_t{blockIdx.x} * Tile;
  const std::size_t top = std::size_t{blockIdx.y} * Tile;
  for (unsigned row = threadIdx.y; row < Tile; row += blockDim.y) {
    if (top + row < size && left + threadIdx.x < size) {
      tile[row][threadIdx.x] = in[(top + row) * size + left + threadIdx.x];
    }
  }
  __syncthreads();
  for (unsigned row = threadIdx.y; row < Tile; row += blockDim.y) {
    if (left + row < size && top + threadIdx.x < size) {
      out[(left + row) * size + top + threadIdx.x] = tile[threadIdx.x][row];
    }
  }
}

ASSAY_PROBLEM(flip, p) {
  auto n = p.dim("n", {1024, 4096});
  auto in = p.input<float>("in", {n, n});
  auto out = p.output<float>("out", {n, n});
  p.expect(out, [=](std::size_t i) { return in.host(i % n * n + i / n); }).exact();
  p.variant("tiled",
            [=](assay::Stream s, assay::Config c) {
              const dim3 grid(assay::blocks(n, TILE), assay::blocks(n, TILE));
              through_tile<TILE, PADDING><<<grid, dim3(TILE, c["rows"]), 0, s>>>(in, out, n);
            })
      .tune(ASSAY_MACRO(TILE), {16, 32, 64})
      .tune(ASSAY_MACRO(PADDING), {0, 1})
      .tune("rows", {1, 2, 4, 8, 16, 32})
      .where(
          [](assay::Config c) { return c["rows"] <= c["TILE"] && c["rows"] * c["TILE"] <= 1024; });
}
