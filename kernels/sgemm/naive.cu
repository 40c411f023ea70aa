// The starting point: one element of c a thread. Every multiply loads both of its operands from
// global memory.
#include "sgemm/product.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 256;

__global__ void sgemm_naive(Product g) {
  for (std::size_t i = thread_index(); i < g.m * g.n; i += grid_stride()) {
    const float* a_row = g.a + i / g.n * g.k;
    const float* b_column = g.b + i % g.n;
    float sum = 0;
#pragma unroll 8
    for (std::size_t step = 0; step < g.k; ++step) {
      sum += a_row[step] * b_column[step * g.n];
    }
    g.c[i] = sum;
  }
}

ASSAY_EXTEND(sgemm, p) {
  const problems::Sgemm g(p);
  p.variant("naive", [=](Stream stream) {
     sgemm_naive<<<grid_for(g.c.size(), threads), threads, 0, stream>>>(Product(g));
   }).note("one element a thread");
}

}  // namespace
}  // namespace assay::kernels
