#pragma once

#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {

/// The sgemm problem as a kernel takes it. Reads past an edge give zero, and writes there vanish.
struct Product {
  explicit Product(const problems::Sgemm& g) : a(g.a), b(g.b), c(g.c), m(g.m), k(g.k), n(g.n) {}

  [[nodiscard]] __device__ float a_at(std::size_t row, std::size_t step) const {
    return row < m && step < k ? a[row * k + step] : 0;
  }
  [[nodiscard]] __device__ float b_at(std::size_t step, std::size_t column) const {
    return step < k && column < n ? b[step * n + column] : 0;
  }
  __device__ void store(std::size_t row, std::size_t column, float value) const {
    if (row < m && column < n) {
      c[row * n + column] = value;
    }
  }

  /// Square tiles of c are numbered along rows, one for each block of a one-dimensional grid.
  [[nodiscard]] unsigned tiles(unsigned side) const { return blocks(m, side) * blocks(n, side); }
  [[nodiscard]] __device__ std::size_t tile_top(unsigned side) const {
    return std::size_t{blockIdx.x / tiles_across(side)} * side;
  }
  [[nodiscard]] __device__ std::size_t tile_left(unsigned side) const {
    return std::size_t{blockIdx.x % tiles_across(side)} * side;
  }

  const float* a;
  const float* b;
  float* c;
  std::size_t m;
  std::size_t k;
  std::size_t n;

 private:
  [[nodiscard]] __device__ unsigned tiles_across(unsigned side) const {
    return static_cast<unsigned>(ceil_div(n, side));
  }
};

}  // namespace assay::kernels
