// The steps that the three shared-memory rungs are made of. A block of 16 x 16 threads computes a
// 64 x 64 tile of c, 16 steps of k at a time; each thread has every 16th row and column of it.
#pragma once

#include "sgemm/product.cuh"

namespace assay::kernels::small_tile {

constexpr unsigned side = 64;
constexpr unsigned depth = 16;
constexpr unsigned lanes = 16;
constexpr unsigned threads = lanes * lanes;
constexpr unsigned patch = side / lanes;

/// Both are indexed by the step of k first, so a is transposed on its way in.
template <unsigned padding>
struct Tiles {
  float a[depth][side + padding];
  float b[depth][side];
};

/// One thread's share of the work on a tile.
class Worker {
 public:
  __device__ explicit Worker(const Product& g)
      : g_(g), top_(g.tile_top(side)), left_(g.tile_left(side)) {}

  /// Global memory to registers, along rows of a and b so that the loads coalesce.
  __device__ void fetch(std::size_t first_step) {
#pragma unroll
    for (unsigned i = 0; i < patch; ++i) {
      fetched_a_[i] = g_.a_at(top_ + (y_ + i * lanes), first_step + x_);
      fetched_b_[i] = g_.b_at(first_step + (threadIdx.x / side + i * threads / side),
                              left_ + threadIdx.x % side);
    }
  }

  template <unsigned padding>
  __device__ void stash(Tiles<padding>& tiles) const {
#pragma unroll
    for (unsigned i = 0; i < patch; ++i) {
      tiles.a[x_][y_ + i * lanes] = fetched_a_[i];
      tiles.b[threadIdx.x / side + i * threads / side][threadIdx.x % side] = fetched_b_[i];
    }
  }

  template <unsigned padding>
  __device__ void multiply(const Tiles<padding>& tiles) {
#pragma unroll
    for (unsigned step = 0; step < depth; ++step) {
#pragma unroll
      for (unsigned i = 0; i < patch; ++i) {
#pragma unroll
        for (unsigned j = 0; j < patch; ++j) {
          sums_[i][j] += tiles.a[step][y_ + i * lanes] * tiles.b[step][x_ + j * lanes];
        }
      }
    }
  }

  __device__ void store() const {
#pragma unroll
    for (unsigned i = 0; i < patch; ++i) {
#pragma unroll
      for (unsigned j = 0; j < patch; ++j) {
        g_.store(top_ + (y_ + i * lanes), left_ + (x_ + j * lanes), sums_[i][j]);
      }
    }
  }

 private:
  Product g_;
  std::size_t top_;
  std::size_t left_;
  unsigned x_ = threadIdx.x % lanes;
  unsigned y_ = threadIdx.x / lanes;
  float fetched_a_[patch] = {};
  float fetched_b_[patch] = {};
  float sums_[patch][patch] = {};
};

/// Load, wait, multiply, wait.
template <unsigned padding>
__global__ void __launch_bounds__(threads) sgemm_tiled(Product g) {
  __shared__ Tiles<padding> tiles;
  Worker worker(g);
  for (std::size_t first = 0; first < g.k; first += depth) {
    worker.fetch(first);
    worker.stash(tiles);
    __syncthreads();
    worker.multiply(tiles);
    __syncthreads();
  }
  worker.store();
}

/// Two floats: the 16 steps and 2 rows that 32 neighbouring threads store then fall in 32 banks.
constexpr unsigned conflict_free_padding = 2;

}  // namespace assay::kernels::small_tile
