#include "common/tabulate.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

struct TriadValue {
  const float* b;
  const float* c;

  __device__ double operator()(std::size_t i) const {
    return b[i] + double{problems::Triad::scalar} * c[i];
  }
};

ASSAY_EXTEND(triad, p) {
  const problems::Triad triad(p);
  p.expect_on_gpu(triad.a, [=](Stream stream, double* expected) {
    tabulate(stream, expected, triad.n, TriadValue{triad.b, triad.c});
  });
}

}  // namespace
}  // namespace assay::kernels
