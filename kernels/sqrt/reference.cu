#include "common/tabulate.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

struct Rooted {
  const double* in;
  std::size_t depth;

  __device__ double operator()(std::size_t i) const {
    double value = in[i];
    for (std::size_t step = 0; step < depth; ++step) {
      value = __dsqrt_rn(value);  // Correctly rounded, whatever the compiler's flags.
    }
    return value;
  }
};

ASSAY_EXTEND(sqrt, p) {
  const problems::Sqrt problem(p);
  p.expect_on_gpu(problem.out, [=](Stream stream, double* expected) {
    tabulate(stream, expected, problem.n, Rooted{problem.in, problem.depth});
  });
}

}  // namespace
}  // namespace assay::kernels
