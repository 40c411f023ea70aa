#include "common/blas.cuh"

#include <assay/problems.hpp>

#include <algorithm>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(transpose, p) {
  const problems::Transpose t(p);
  const auto transpose = [=](Stream stream) {
    blas::transpose(stream, static_cast<int>(t.rows), static_cast<int>(t.columns), t.in, t.out);
  };
  blas::add_baseline(p, "vendor", std::max(t.rows, t.columns), transpose)
      .note(blas::note_on(blas::sgeam_name));
}

}  // namespace
}  // namespace assay::kernels
