// Removes: the shared-memory limit. Each thread sums 8 x 8 elements in registers and loads four
// floats at a time, so one load serves 16 multiplies, not two.
#include "sgemm/product.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned side = 128;
constexpr unsigned depth = 8;
constexpr unsigned threads = 256;
constexpr unsigned half = side / 2;

/// Indexed by the step of k first. The padding keeps the transposing stores of a conflict-free.
struct Tiles {
  alignas(16) float a[depth][side + 4];
  alignas(16) float b[depth][side];
};

struct alignas(16) Quad {
  float at[4];
};

__device__ Quad quad_at(const float* address) { return *reinterpret_cast<const Quad*>(address); }

/// The first `count` floats at `address`, then zeros. If aligned, `count` is none or all of them.
template <bool is_aligned>
__device__ Quad load_quad(const float* __restrict__ address, std::ptrdiff_t count) {
  if constexpr (is_aligned) {
    return count > 0 ? quad_at(address) : Quad{};
  } else {
    Quad quad;
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      quad.at[i] = i < count ? address[i] : 0;
    }
    return quad;
  }
}

/// A thread's operands for one step of k: two quads of a and of b, half a tile apart.
struct Fragments {
  Quad a[2];
  Quad b[2];

  __device__ void load(const Tiles& tiles, unsigned step, unsigned y, unsigned x) {
#pragma unroll
    for (unsigned part = 0; part < 2; ++part) {
      a[part] = quad_at(&tiles.a[step][y + part * half]);
      b[part] = quad_at(&tiles.b[step][x + part * half]);
    }
  }

  __device__ void multiply_into(float (&sums)[8][8]) const {
#pragma unroll
    for (unsigned i = 0; i < 8; ++i) {
#pragma unroll
      for (unsigned j = 0; j < 8; ++j) {
        sums[i][j] += a[i / 4].at[i % 4] * b[j / 4].at[j % 4];
      }
    }
  }
};

/// Moves one quad of a and one of b for each tile, through registers.
template <bool is_aligned>
class Loader {
 public:
  __device__ Loader(const Product& g, std::size_t top, std::size_t left)
      // Rows past the edge repeat the last one; their sums are never stored.
      : a_(g.a + (top + a_row_ < g.m ? top + a_row_ : g.m - 1) * g.k + a_step_),
        b_(g.b + b_step_ * g.n + left + b_column_),
        b_stride_(depth * g.n),
        b_count_(left + b_column_ < g.n
                     ? static_cast<int>(min(g.n - left - b_column_, std::size_t{4}))
                     : 0) {}

  __device__ void fetch(std::ptrdiff_t steps_left) {
    fetched_a_ = load_quad<is_aligned>(a_, steps_left - a_step_);
    fetched_b_ = load_quad<is_aligned>(b_, steps_left - b_step_ > 0 ? b_count_ : 0);
    a_ += depth;
    b_ += b_stride_;
  }

  __device__ void stash(Tiles& tiles) const {
#pragma unroll
    for (unsigned i = 0; i < 4; ++i) {
      tiles.a[a_step_ + i][a_row_] = fetched_a_.at[i];
    }
    *reinterpret_cast<Quad*>(&tiles.b[b_step_][b_column_]) = fetched_b_;
  }

 private:
  unsigned a_row_ = threadIdx.x / 2;
  unsigned a_step_ = threadIdx.x % 2 * 4;
  unsigned b_step_ = threadIdx.x / 32;
  unsigned b_column_ = threadIdx.x % 32 * 4;
  const float* a_;
  const float* b_;
  std::size_t b_stride_;
  int b_count_;
  Quad fetched_a_{};
  Quad fetched_b_{};
};

/// `is_aligned`: k and n are multiples of four.
template <bool is_aligned>
__global__ void __launch_bounds__(threads, 2) sgemm_register_tiled(Product g) {
  __shared__ Tiles tiles[2];
  const std::size_t top = g.tile_top(side);
  const std::size_t left = g.tile_left(side);
  // 32 neighbours form a patch of 4 x 8 threads, which reads the fewest distinct quads.
  const unsigned y = (threadIdx.x / 64 * 4 + threadIdx.x / 16 % 2 * 2 + threadIdx.x % 2) * 4;
  const unsigned x = (threadIdx.x / 32 % 2 * 8 + threadIdx.x / 2 % 8) * 4;

  Loader<is_aligned> loader(g, top, left);
  auto steps_left = static_cast<std::ptrdiff_t>(g.k);
  loader.fetch(steps_left);
  loader.stash(tiles[0]);
  __syncthreads();

  float sums[8][8] = {};
  Fragments fragments[2];
  fragments[0].load(tiles[0], 0, y, x);
  for (unsigned current = 0; steps_left > 0;) {
    steps_left -= depth;
    loader.fetch(steps_left);
#pragma unroll
    for (unsigned step = 0; step < depth; ++step) {
      if (step == depth - 1) {
        current ^= 1U;
        loader.stash(tiles[current]);
        __syncthreads();
      }
      fragments[(step + 1) % 2].load(tiles[current], (step + 1) % depth, y, x);
      fragments[step % 2].multiply_into(sums);
    }
  }

#pragma unroll
  for (unsigned i = 0; i < 8; ++i) {
    const std::size_t row = top + (y + i / 4 * half + i % 4);
#pragma unroll
    for (unsigned j = 0; j < 8; j += 4) {
      const std::size_t column = left + (x + j / 4 * half);
      if (is_aligned && row < g.m && column < g.n) {
        reinterpret_cast<float4*>(g.c)[(row * g.n + column) / 4] =
            make_float4(sums[i][j], sums[i][j + 1], sums[i][j + 2], sums[i][j + 3]);
      }
#pragma unroll
      for (unsigned within = 0; within < 4 && !is_aligned; ++within) {
        g.store(row, column + within, sums[i][j + within]);
      }
    }
  }
}

ASSAY_EXTEND(sgemm, p) {
  const problems::Sgemm problem(p);
  const bool is_aligned = problem.k % 4 == 0 && problem.n % 4 == 0;
  p.variant("register-tiled",
            [=](Stream stream) {
              const Product g(problem);
              const auto kernel =
                  is_aligned ? sgemm_register_tiled<true> : sgemm_register_tiled<false>;
              kernel<<<g.tiles(side), threads, 0, stream>>>(g);
            })
      .note(is_aligned ? "8 x 8 sums a thread, 16-byte loads"
                       : "8 x 8 sums a thread; unaligned, so 4-byte loads");
}

}  // namespace
}  // namespace assay::kernels
