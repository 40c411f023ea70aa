// A square filter over an image, with zeros beyond its edges.
#include "common/host_simd.hpp"
#include "conv2d/convolution.hpp"

#include <assay/problems.hpp>

#include <algorithm>

namespace assay::kernels {
namespace {

/// Adds each weight times a shifted input row, which leaves no test in the inner loop.
ASSAY_WIDE_VECTORS void convolve_by_rows(const Convolution& conv, float* out) {
  const std::size_t reach = conv.width / 2;
  for (std::size_t row = 0; row < conv.rows; ++row) {
    float* __restrict__ sums = out + row * conv.columns;
    std::fill_n(sums, conv.columns, 0.0F);
    for (std::size_t i = 0; i < conv.width; ++i) {
      const std::size_t y = row + i - reach;
      for (std::size_t j = 0; j < conv.width && y < conv.rows; ++j) {
        const float weight = conv.weights[i * conv.width + j];
        const std::size_t end = conv.columns - std::min(conv.columns, j > reach ? j - reach : 0);
        for (std::size_t column = j < reach ? reach - j : 0; column < end; ++column) {
          sums[column] += weight * conv.in[y * conv.columns + column + j - reach];
        }
      }
    }
  }
}

ASSAY_PROBLEM(conv2d, p) {
  if (p.device().is_gpu) {
    p.shapes({{4096, 4096, 7}, {2047, 4099, 3}});
  } else {
    p.shapes({{512, 512, 7}, {251, 509, 3}});
  }
  const auto rows = p.dim("rows");
  const auto columns = p.dim("columns");
  const auto width = p.parameter("width");
  const auto in = p.input<float>("in", {rows, columns});
  const auto weights = p.input<float>("weights", {width, width});
  const auto out = p.output<float>("out", {rows, columns});
  p.flops(2 * out.size() * weights.size());
  p.expect(out,
           [=](std::size_t index) {
             double sum = 0;
             for (std::size_t tap = 0; tap < weights.size(); ++tap) {
               const std::size_t y = index / columns + tap / width - width / 2;
               const std::size_t x = index % columns + tap % width - width / 2;
               sum += y < rows && x < columns ? weights.host(tap) * in.host(y * columns + x) : 0;
             }
             return sum;
           })
      .terms(weights.size())
      .scale(static_cast<double>(width) / 3);

  const problems::Conv2d problem(p);
  p.baseline("plain", [=] {
     const Convolution conv(problem);
     float* result = out;
     for (std::size_t row = 0; row < rows; ++row) {
       for (std::size_t column = 0; column < columns; ++column) {
         result[row * columns + column] = conv.at<float>(row, column);
       }
     }
   }).note("an output at a time");
  p.variant("by-rows", [=] {
     convolve_by_rows(Convolution(problem), out);
   }).note("a weight at a time, vectorised");
}

}  // namespace
}  // namespace assay::kernels
