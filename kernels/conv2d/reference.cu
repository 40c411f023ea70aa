#include "common/tabulate.cuh"
#include "conv2d/convolution.hpp"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

struct Convolved {
  Convolution conv;

  __device__ double operator()(std::size_t i) const {
    return conv.at<double>(i / conv.columns, i % conv.columns);
  }
};

ASSAY_EXTEND(conv2d, p) {
  const problems::Conv2d problem(p);
  p.expect_on_gpu(problem.out, [=](Stream stream, double* expected) {
    tabulate(stream, expected, problem.out.size(), Convolved{Convolution(problem)});
  });
}

}  // namespace
}  // namespace assay::kernels
