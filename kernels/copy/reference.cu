#include "common/tabulate.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(copy, p) {
  const problems::Copy copy(p);
  p.expect_on_gpu(copy.out, [=](Stream stream, double* expected) {
    tabulate(stream, expected, copy.n, Widened{copy.in});
  });
}

}  // namespace
}  // namespace assay::kernels
