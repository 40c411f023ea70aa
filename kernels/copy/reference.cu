#include "common/tabulate.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

struct Copied {
  const float* in;

  __device__ double operator()(std::size_t i) const { return in[i]; }
};

ASSAY_EXTEND(copy, p) {
  const problems::Copy copy(p);
  p.expect_on_gpu(copy.out, [=](Stream stream, double* expected) {
    tabulate(stream, expected, copy.n, Copied{copy.in});
  });
}

}  // namespace
}  // namespace assay::kernels
