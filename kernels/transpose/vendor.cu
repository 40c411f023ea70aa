#include "common/cublas.cuh"

#include <assay/problems.hpp>

#include <climits>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(transpose, p) {
  const problems::Transpose t(p);
  cublas::add_baseline(p, "vendor",
                       [=](Stream stream) {
                         const float one = 1;
                         const float zero = 0;
                         const auto rows = static_cast<int>(t.rows);
                         const auto columns = static_cast<int>(t.columns);
                         ASSAY_CUBLAS(cublasSgeam, stream, CUBLAS_OP_T, CUBLAS_OP_N, rows, columns,
                                      &one, t.in.data(), columns, &zero, t.out.data(), rows,
                                      t.out.data(), rows);
                       })
      .note("cublasSgeam")
      .skip_if(t.rows > INT_MAX || t.columns > INT_MAX, "cublasSgeam takes 32-bit sizes");
}

}  // namespace
}  // namespace assay::kernels
