// c = a b in single precision, all row-major.
#include <assay/problems.hpp>

#include <cmath>

namespace assay::kernels {
namespace {

ASSAY_PROBLEM(sgemm, p) {
  if (p.device().is_gpu) {
    p.shapes({{4096, 4096, 4096}, {511, 513, 1025}});
  } else {
    p.shapes({{256, 256, 256}, {127, 129, 257}});
  }
  p.all_shapes({{512, 512, 512}, {1024, 1024, 1024}, {256, 384, 640}, {511, 513, 1025}});
  const auto m = p.dim("m");
  const auto k = p.dim("k");
  const auto n = p.dim("n");
  const auto a = p.input<float>("a", {m, k});
  const auto b = p.input<float>("b", {k, n});
  const auto c = p.output<float>("c", {m, n});
  p.flops(2 * static_cast<double>(c.size()) * static_cast<double>(k));
  // A host reference runs only on the CPU device, so the buffers can be read directly.
  p.expect_all(c,
               [=](double* expected) {
                 const float* left = a;
                 const float* right = b;
                 for (std::size_t row = 0; row < m; ++row) {
                   for (std::size_t step = 0; step < k; ++step) {
                     const double factor = left[row * k + step];
                     for (std::size_t column = 0; column < n; ++column) {
                       expected[row * n + column] += factor * right[step * n + column];
                     }
                   }
                 }
               })
      .terms(k)
      .scale(std::sqrt(static_cast<double>(k)) / 3);
}

}  // namespace
}  // namespace assay::kernels
