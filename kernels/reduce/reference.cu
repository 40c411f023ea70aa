#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

// Shares no code with the variants, so that they cannot share a fault.
__global__ void sum_in_double(const float* in, std::size_t n, double* total) {
  double sum = 0;
  for (std::size_t i = thread_index(); i < n; i += grid_stride()) {
    sum += in[i];
  }
  atomicAdd(total, sum);
}

ASSAY_EXTEND(reduce, p) {
  const problems::Reduce reduce(p);
  p.expect_on_gpu(reduce.sum, [=](Stream stream, double* expected) {
    sum_in_double<<<512, 256, 0, stream>>>(reduce.in, reduce.n, expected);
  });
}

}  // namespace
}  // namespace assay::kernels
