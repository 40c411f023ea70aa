#include "common/tabulate.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

__global__ void scatter_in_double(const std::uint32_t* index, const float* values, double* bins,
                                  std::size_t n) {
  for (std::size_t i = thread_index(); i < n; i += grid_stride()) {
    atomicAdd(&bins[index[i]], double{values[i]});
  }
}

ASSAY_EXTEND(scatter, p) {
  const problems::Scatter s(p);
  p.expect_on_gpu(s.bins, [=](Stream stream, double* expected) {
    tabulate(stream, expected, s.bins.size(), Widened{s.bins});
    scatter_in_double<<<grid_for(s.n, 256), 256, 0, stream>>>(s.index, s.values, expected, s.n);
  });
}

}  // namespace
}  // namespace assay::kernels
