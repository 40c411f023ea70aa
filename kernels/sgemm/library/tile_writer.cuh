// Takes a consumer warp's 16 rows of sums to global memory.
#pragma once

#include "sgemm/library/gemm.cuh"
#include "sgemm/library/hopper.cuh"

namespace assay::kernels::hopper {

class TileWriter {
 public:
  static constexpr unsigned rows = 16;
  static constexpr unsigned box_columns = 32;
  static constexpr unsigned box_bytes = rows * box_columns * sizeof(float);
  static constexpr unsigned staging_bytes = 2 * box_bytes;

  /// Whether c can be written by tensor copies, which run on while the warp multiplies again.
  ASSAY_HOST_DEVICE static bool can_copy(const Output& c) {
    return c.beta == 0 && c.takes_vectors(4);
  }

  /// `staging` is this warp's own, aligned to 1024 bytes.
  __device__ TileWriter(const Output& c, const CUtensorMap& map, Shared staging)
      : c_(c), map_(map), staging_(staging) {}

  /// Writes wgmma's sums, whose first element belongs at (top, left).
  template <unsigned count>
  __device__ void write(const float (&sums)[count], unsigned top, unsigned left) const {
    static_assert(count % 32 == 0, "the two staging buffers must alternate from tile to tile");
#pragma unroll
    for (unsigned box = 0; box < count / 16; ++box) {
      write_box(sums, box, top, left);
    }
  }

  /// Shared memory must outlive the copies that read it.
  __device__ static void finish() { wait_for_stores<0>(); }

 private:
  template <unsigned count>
  __device__ void write_box(const float (&sums)[count], unsigned box, unsigned top,
                            unsigned left) const {
    const unsigned lane = threadIdx.x % 32;
    if (!can_copy(c_)) {
#pragma unroll
      for (unsigned i = 0; i < 16; i += 2) {
        c_.store(top + lane / 4 + i % 4 * 4, left + box * box_columns + i / 4 * 8 + lane % 4 * 2,
                 make_float2(sums[16 * box + i], sums[16 * box + i + 1]));
      }
      return;
    }
    const Shared buffer = staging_ + box % 2 * box_bytes;
    if (lane == 0) {
      wait_for_stores<1>();
    }
    __syncwarp();
#pragma unroll
    for (unsigned i = 0; i < 16; i += 2) {
      // The swizzle exchanges a row's 16-byte pieces according to the row's number.
      const unsigned row = lane / 4 + i % 4 * 4;
      const unsigned piece = (i / 4 * 2 + lane % 4 / 2) ^ (row % 8);
      write_shared(buffer + row * 128 + piece * 16 + lane % 2 * 8,
                   make_float2(c_.alpha * sums[16 * box + i], c_.alpha * sums[16 * box + i + 1]));
    }
    publish_to_copies();
    __syncwarp();
    if (lane == 0) {
      store_box(map_, left + box * box_columns, top, buffer);
    }
  }

  const Output& c_;
  const CUtensorMap& map_;
  Shared staging_;
};

}  // namespace assay::kernels::hopper
