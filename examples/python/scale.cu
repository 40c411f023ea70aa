// A CUDA variant of the problem in scale.py: assay bench scale.py scale.cu
#include <assay/assay.hpp>

__global__ void scale(const float* x, const float* weight, float* y, std::size_t size,
                      std::size_t columns) {
  const std::size_t i = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  if (i < size) {
    y[i] = x[i] * weight[i % columns];
  }
}

// The buffers have the names of the reference's parameters, and what it returns is "result".
ASSAY_EXTEND(scale, p) {
  auto x = p.buffer<float>("x");
  auto weight = p.buffer<float>("weight");
  auto y = p.buffer<float>("result");
  p.variant("cuda", [=](assay::Stream s) {
    scale<<<assay::blocks(x.size()), 256, 0, s>>>(x, weight, y, x.size(), weight.size());
  });
}
