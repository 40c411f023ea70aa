#include "common/tabulate.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

struct Transposed {
  const float* in;
  std::size_t rows;
  std::size_t columns;

  __device__ double operator()(std::size_t i) const { return in[i % rows * columns + i / rows]; }
};

ASSAY_EXTEND(transpose, p) {
  const problems::Transpose t(p);
  p.expect_on_gpu(t.out, [=](Stream stream, double* expected) {
    tabulate(stream, expected, t.out.size(), Transposed{t.in, t.rows, t.columns});
  });
}

}  // namespace
}  // namespace assay::kernels
