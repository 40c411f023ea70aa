// One of these is right only on friendly values: assay check examples/softmax.cu
#include <assay/assay.hpp>

#include <cmath>

__global__ void softmax(bool subtracts_maximum, const float* x, float* y, std::size_t rows,
                        std::size_t columns) {
  const std::size_t row = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (row >= rows) {
    return;
  }
  x += row * columns;
  y += row * columns;
  float maximum = subtracts_maximum ? x[0] : 0;
  for (std::size_t i = 1; subtracts_maximum && i < columns; ++i) {
    maximum = fmaxf(maximum, x[i]);
  }
  float sum = 0;
  for (std::size_t i = 0; i < columns; ++i) {
    sum += expf(x[i] - maximum);
  }
  for (std::size_t i = 0; i < columns; ++i) {
    y[i] = expf(x[i] - maximum) / sum;
  }
}

ASSAY_PROBLEM(softmax, p) {
  auto rows = p.dim("rows", {256});
  auto columns = p.dim("columns", {64});
  auto x = p.input<float>("x", {rows, columns}).normal();
  auto y = p.output<float>("y", {rows, columns});
  p.expect(y, [=](std::size_t index) {
    const std::size_t first = index - index % columns;
    double sum = 0;
    for (std::size_t i = first; i < first + columns; ++i) {
      sum += std::exp(x.host(i) - x.host(index));
    }
    return 1 / sum;
  });
  const unsigned blocks = assay::blocks(rows);
  p.baseline("safe",
             [=](assay::Stream s) { softmax<<<blocks, 256, 0, s>>>(true, x, y, rows, columns); });
  p.variant("quick",
            [=](assay::Stream s) { softmax<<<blocks, 256, 0, s>>>(false, x, y, rows, columns); });
}
