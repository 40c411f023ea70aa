// A product as the library's kernels see it: transposes have become strides.
#pragma once

#include <assay/gpu.hpp>

#include <cstddef>
#include <cstdint>

namespace assay::kernels {

ASSAY_HOST_DEVICE inline bool is_multiple(const void* address, std::size_t bytes) {
  return reinterpret_cast<std::uintptr_t>(address) % bytes == 0;
}

/// The rows of a or the columns of b: lines of k steps each.
struct Operand {
  const float* data;
  unsigned lines;
  std::size_t pitch;
  bool is_k_major;  ///< Steps are adjacent and `pitch` separates lines; otherwise the reverse.

  /// Whether every stored row starts on a 16-byte boundary.
  [[nodiscard]] ASSAY_HOST_DEVICE bool is_aligned() const {
    return is_multiple(data, 16) && pitch % 4 == 0;
  }
};

/// Where sums go. Stores past an edge are dropped.
struct Output {
  float* data;
  unsigned rows;
  unsigned columns;
  std::size_t pitch;
  float alpha;
  float beta;

  /// Whether any `width` adjacent elements from a multiple of `width` can be one access.
  [[nodiscard]] ASSAY_HOST_DEVICE bool takes_vectors(unsigned width) const {
    return is_multiple(data, width * sizeof(float)) && pitch % width == 0 && columns % width == 0;
  }

  __device__ void store(unsigned row, unsigned column, float sum) const {
    if (row < rows && column < columns) {
      float& element = data[row * pitch + column];
      element = beta == 0 ? alpha * sum : alpha * sum + beta * element;
    }
  }

  /// Stores adjacent sums from a column that is a multiple of their number.
  __device__ void store(unsigned row, unsigned column, float2 sums) const {
    if (beta != 0 || !takes_vectors(2)) {
      store(row, column, sums.x);
      store(row, column + 1, sums.y);
    } else if (row < rows && column < columns) {
      reinterpret_cast<float2*>(data)[(row * pitch + column) / 2] =
          make_float2(alpha * sums.x, alpha * sums.y);
    }
  }

  __device__ void store(unsigned row, unsigned column, float4 sums) const {
    if (beta != 0 || !takes_vectors(4)) {
      store(row, column, sums.x);
      store(row, column + 1, sums.y);
      store(row, column + 2, sums.z);
      store(row, column + 3, sums.w);
    } else if (row < rows && column < columns) {
      reinterpret_cast<float4*>(data)[(row * pitch + column) / 4] =
          make_float4(alpha * sums.x, alpha * sums.y, alpha * sums.z, alpha * sums.w);
    }
  }
};

struct Gemm {
  Operand a;
  Operand b;
  unsigned k;
  Output c;
};

struct TileIndex {
  unsigned down;
  unsigned across;
};

/// Numbers tiles down bands of eight, so that tiles which run together share their operands in L2.
__device__ inline TileIndex tile_in_bands(unsigned index, unsigned tiles_down,
                                          unsigned tiles_across) {
  constexpr unsigned band = 8;
  const unsigned top = index / tiles_across / band * band;
  const unsigned height = min(band, tiles_down - top);
  const unsigned within = index - top * tiles_across;
  return {top + within % height, within / height};
}

/// Where a product is queued.
struct LaunchSite {
  Stream stream;
  unsigned multiprocessors;
};

template <class Kernel>
void allow_shared_bytes(Kernel kernel, std::size_t bytes) {
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                             static_cast<int>(bytes)));
}

}  // namespace assay::kernels
