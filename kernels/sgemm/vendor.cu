// cuBLAS is column-major, so it is asked for the transposed product: c' = b' a'.
#include "common/cublas.cuh"

#include <assay/problems.hpp>

#include <algorithm>
#include <climits>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(sgemm, p) {
  const problems::Sgemm g(p);
  cublas::add_baseline(p, "vendor",
                       [=](Stream stream) {
                         const float one = 1;
                         const float zero = 0;
                         const auto m = static_cast<int>(g.m);
                         const auto k = static_cast<int>(g.k);
                         const auto n = static_cast<int>(g.n);
                         ASSAY_CUBLAS(cublasSgemm_v2, stream, CUBLAS_OP_N, CUBLAS_OP_N, n, m, k,
                                      &one, g.b.data(), n, g.a.data(), k, &zero, g.c.data(), n);
                       })
      .note("cublasSgemm")
      .skip_if(std::max({g.m, g.k, g.n}) > INT_MAX, "cuBLAS takes 32-bit sizes");
}

}  // namespace
}  // namespace assay::kernels
