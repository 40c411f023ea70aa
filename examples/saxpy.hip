// The same in HIP, for AMD's GPUs or NVIDIA's: assay bench examples/saxpy.hip
#include <hip/hip_runtime.h>

#include <assay/assay.hpp>

__global__ void saxpy(const float* x, float* y, std::size_t n) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < n; i += stride) {
    y[i] += 2 * x[i];
  }
}

ASSAY_PROBLEM(saxpy, p) {
  auto n = p.dim("n", {1 << 26, 1'000'003});
  auto x = p.input<float>("x", n);
  auto y = p.inout<float>("y", n);
  p.flops(2 * n);
  p.expect(y, [=](std::size_t i) { return 2 * x.host(i) + y.host(i); });
  const auto each = [=](unsigned items) {
    return [=](hipStream_t s) { saxpy<<<assay::blocks(n, 256 * items), 256, 0, s>>>(x, y, n); };
  };
  p.baseline("one-a-thread", each(1));
  p.variant("four-a-thread", each(4));
}
