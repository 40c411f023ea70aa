// Needs no GPU and no CUDA: assay bench examples/host_only.cpp
#include <assay/assay.hpp>

#include <array>
#include <numeric>

ASSAY_PROBLEM(dot, p) {
  auto n = p.dim("n", {1 << 20, 100'003});
  auto x = p.input<float>("x", n);
  auto y = p.input<float>("y", n);
  auto dot = p.output<float>("dot", 1);
  p.flops(2 * n);
  p.expect(dot, [=](std::size_t) {
    double sum = 0;
    for (std::size_t i = 0; i < n; ++i) {
      sum += x.host(i) * y.host(i);
    }
    return sum;
  });

  // A variant that takes no stream runs on the CPU.
  p.baseline("one-sum", [=] { *dot = std::inner_product(x.data(), x.data() + n, y.data(), 0.0F); });
  p.variant("eight-sums", [=] {
    const float* a = x;
    const float* b = y;
    std::array<float, 8> sums{};
    const std::size_t whole = n - n % sums.size();
    for (std::size_t i = 0; i < whole; i += sums.size()) {
      for (std::size_t lane = 0; lane < sums.size(); ++lane) {
        sums[lane] += a[i + lane] * b[i + lane];
      }
    }
    *dot = std::inner_product(a + whole, a + n, b + whole, std::reduce(sums.begin(), sums.end()));
  });
}
