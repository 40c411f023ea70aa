// The starting point. Reads run along rows, so neighbouring threads write a whole row apart and
// each write wastes most of a memory sector.
#include "common/grid.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 256;

__global__ void transpose_naive(const float* __restrict__ in, float* __restrict__ out,
                                std::size_t rows, std::size_t columns) {
  for (std::size_t i = thread_index(); i < rows * columns; i += grid_stride()) {
    out[i % columns * rows + i / columns] = in[i];
  }
}

ASSAY_EXTEND(transpose, p) {
  const problems::Transpose t(p);
  p.variant("naive", [=](Stream stream) {
     transpose_naive<<<grid_for(t.in.size(), threads), threads, 0, stream>>>(t.in, t.out, t.rows,
                                                                             t.columns);
   }).note("strided writes");
}

}  // namespace
}  // namespace assay::kernels
