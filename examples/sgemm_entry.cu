// Your kernel in a built-in problem, against cuBLAS: assay bench examples/sgemm_entry.cu
#include <assay/problems.hpp>

__global__ void my_sgemm(const float* a, const float* b, float* c, std::size_t m, std::size_t k,
                         std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < m * n) {
    float sum = 0;
    for (std::size_t step = 0; step < k; ++step) {
      sum += a[i / n * k + step] * b[step * n + i % n];
    }
    c[i] = sum;
  }
}

ASSAY_EXTEND(sgemm, p) {
  const assay::problems::Sgemm g(p);
  p.variant("mine", [=](assay::Stream s) {
    my_sgemm<<<assay::blocks(g.m * g.n), 256, 0, s>>>(g.a, g.b, g.c, g.m, g.k, g.n);
  });
}
