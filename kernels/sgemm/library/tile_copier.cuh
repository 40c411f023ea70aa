// Asynchronous copies of an operand's tiles into shared memory, indexed by the step of k first.
#pragma once

#include "sgemm/library/gemm.cuh"

#include <cuda_pipeline_primitives.h>

namespace assay::kernels {

/// Floats from one step of a tile to the next. The four spare ones put the eight steps and four
/// lines that a warp transposes into 32 different banks.
ASSAY_HOST_DEVICE constexpr unsigned tile_pitch(unsigned lines) { return lines + 4; }

// Both copiers take the odd steps of k first, so that every later tile is whole and needs no test.
// Lines past the edge repeat other lines, and their sums are never stored. Masking them would slow
// the main loop.

/// For an operand whose steps are adjacent: transposes it, four bytes at a time.
template <unsigned lines, unsigned depth, unsigned threads>
class TransposingCopier {
 public:
  __device__ TransposingCopier(const Operand& operand, unsigned first_line) {
#pragma unroll
    for (unsigned pass = 0; pass < passes; ++pass) {
      const unsigned line = min(first_line + my_line() + pass * lines_per_pass, operand.lines - 1);
      from_[pass] = operand.data + line * operand.pitch + my_step();
    }
  }

  /// Copies `steps` steps, and fills the rest of the tile with zeros.
  __device__ void copy(float* tile, unsigned steps = depth) {
    float* mine = tile + my_step() * tile_pitch(lines) + my_line();
#pragma unroll
    for (unsigned pass = 0; pass < passes; ++pass) {
#pragma unroll
      for (unsigned step = 0; step < depth; step += run) {
        float* to = mine + step * tile_pitch(lines) + pass * lines_per_pass;
        if (steps == depth || my_step() + step < steps) {
          __pipeline_memcpy_async(to, from_[pass] + step, sizeof(float));
        } else {
          *to = 0;
        }
      }
      from_[pass] += steps;
    }
  }

 private:
  static constexpr unsigned run = 8;  // One sector of global memory.
  static constexpr unsigned lines_per_pass = threads / run;
  static constexpr unsigned passes = lines / lines_per_pass;
  static_assert(lines % lines_per_pass == 0 && depth % run == 0);

  __device__ static unsigned my_step() { return threadIdx.x % run; }
  __device__ static unsigned my_line() { return threadIdx.x / run; }

  const float* from_[passes];
};

/// For an operand whose lines are adjacent: `width` of them at a time. Past the edge it wraps
/// round, because a warp's copies of one address take turns. A width of four needs an aligned
/// operand whose number of lines is a multiple of four.
template <unsigned lines, unsigned depth, unsigned threads, unsigned width>
class StraightCopier {
 public:
  __device__ StraightCopier(const Operand& operand, unsigned first_line)
      : from_(operand.data + my_step() * operand.pitch + (first_line + my_line()) % operand.lines),
        pitch_(operand.pitch) {}

  __device__ void copy(float* tile, unsigned steps = depth) {
    float* mine = tile + my_step() * tile_pitch(lines) + my_line();
#pragma unroll
    for (unsigned step = 0; step < depth; step += steps_per_pass) {
      float* to = mine + step * tile_pitch(lines);
      if (steps == depth || my_step() + step < steps) {
        __pipeline_memcpy_async(to, from_ + step * pitch_, width * sizeof(float));
      } else {
#pragma unroll
        for (unsigned line = 0; line < width; ++line) {
          to[line] = 0;
        }
      }
    }
    from_ += steps * pitch_;
  }

 private:
  static constexpr unsigned threads_across = lines / width;
  static constexpr unsigned steps_per_pass = threads / threads_across;
  static_assert(threads % threads_across == 0 && depth % steps_per_pass == 0);

  __device__ static unsigned my_step() { return threadIdx.x / threads_across; }
  __device__ static unsigned my_line() { return threadIdx.x % threads_across * width; }

  const float* from_;
  std::size_t pitch_;
};

}  // namespace assay::kernels
