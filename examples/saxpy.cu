// A problem of your own: assay bench examples/saxpy.cu
#include <assay/assay.hpp>

__global__ void saxpy(const float* x, float* y, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) {
    y[i] += 2 * x[i];
  }
}

__global__ void saxpy4(const float* x, float* y, std::size_t n) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n / 4) {
    const float4 a = reinterpret_cast<const float4*>(x)[i];
    float4& b = reinterpret_cast<float4*>(y)[i];
    b = make_float4(b.x + 2 * a.x, b.y + 2 * a.y, b.z + 2 * a.z, b.w + 2 * a.w);
  }
  if (i < n % 4) {
    y[n - 1 - i] += 2 * x[n - 1 - i];
  }
}

ASSAY_PROBLEM(saxpy, p) {
  using assay::blocks;
  auto n = p.dim("n", {1 << 26, 1'000'003});
  auto x = p.input<float>("x", n);
  auto y = p.inout<float>("y", n);
  p.flops(2 * n);
  p.expect(y, [=](std::size_t i) { return 2 * x.host(i) + y.host(i); });
  p.baseline("scalar", [=](assay::Stream s) { saxpy<<<blocks(n), 256, 0, s>>>(x, y, n); });
  p.variant("vectorised", [=](assay::Stream s) { saxpy4<<<blocks(n / 4), 256, 0, s>>>(x, y, n); });
}
