// The starting point: one output a thread, with two loads and a bounds test for every multiply.
#include "common/grid.cuh"
#include "conv2d/convolution.hpp"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 256;

__global__ void conv2d_naive(Convolution conv, float* __restrict__ out) {
  for (std::size_t i = thread_index(); i < conv.rows * conv.columns; i += grid_stride()) {
    out[i] = conv.at<float>(i / conv.columns, i % conv.columns);
  }
}

ASSAY_EXTEND(conv2d, p) {
  const problems::Conv2d problem(p);
  p.baseline("naive", [=](Stream stream) {
     conv2d_naive<<<grid_for(problem.out.size(), threads), threads, 0, stream>>>(
         Convolution(problem), problem.out);
   }).note("one output a thread");
}

}  // namespace
}  // namespace assay::kernels
