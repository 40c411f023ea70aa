#pragma once

#include <assay/problems.hpp>

namespace assay::kernels {

/// A convolution's operands, as a kernel takes them.
struct Convolution {
  explicit Convolution(const problems::Conv2d& conv)
      : in(conv.in),
        weights(conv.weights),
        rows(conv.rows),
        columns(conv.columns),
        width(conv.width) {}

  /// One output, straight from the definition. A position before the image wraps round to a huge
  /// one, so one comparison finds both edges.
  template <class Sum>
  [[nodiscard]] ASSAY_HOST_DEVICE Sum at(std::size_t row, std::size_t column) const {
    Sum sum = 0;
    for (std::size_t i = 0; i < width; ++i) {
      const std::size_t y = row + i - width / 2;
      for (std::size_t j = 0; j < width && y < rows; ++j) {
        if (const std::size_t x = column + j - width / 2; x < columns) {
          sum += Sum{weights[i * width + j]} * in[y * columns + x];
        }
      }
    }
    return sum;
  }

  const float* in;
  const float* weights;
  std::size_t rows;
  std::size_t columns;
  std::size_t width;
};

}  // namespace assay::kernels
