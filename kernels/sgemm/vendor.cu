#include "common/blas.cuh"

#include <assay/problems.hpp>

#include <algorithm>

namespace assay::kernels {
namespace {

ASSAY_EXTEND(sgemm, p) {
  const problems::Sgemm g(p);
  const auto multiply = [=](Stream stream) {
    blas::multiply(stream, static_cast<int>(g.m), static_cast<int>(g.k), static_cast<int>(g.n), g.a,
                   g.b, g.c);
  };
  blas::add_baseline(p, "vendor", std::max({g.m, g.k, g.n}), multiply)
      .note(blas::note_on(blas::sgemm_name));
}

}  // namespace
}  // namespace assay::kernels
