// C = A B for square matrices, one element a thread, straight from global memory.
#include "demo.hpp"

__global__ void matrix_multiply(const float* a, const float* b, float* c, int n) {
  const int column = blockIdx.x * blockDim.x + threadIdx.x;
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  if (row < n && column < n) {
    float sum = 0;
    for (int k = 0; k < n; ++k) {
      sum += a[row * n + k] * b[k * n + column];
    }
    c[row * n + column] = sum;
  }
}

int main(int argc, char** argv) {
  const int n = size_from(argc, argv, 512);
  const std::vector<float> a = random_values(n * n, 1);
  const std::vector<float> b = random_values(n * n, 2);
  float* device_a = nullptr;
  float* device_b = nullptr;
  float* device_c = nullptr;
  check(cudaMalloc(&device_a, a.size() * sizeof(float)));
  check(cudaMalloc(&device_b, a.size() * sizeof(float)));
  check(cudaMalloc(&device_c, a.size() * sizeof(float)));
  upload(device_a, a);
  upload(device_b, b);
  const dim3 block(16, 16);
  const dim3 grid((n + 15) / 16, (n + 15) / 16);
  for (int launch = 0; launch < launches; ++launch) {
    matrix_multiply<<<grid, block>>>(device_a, device_b, device_c, n);
  }
  const std::vector<float> c = download(device_c, n * n);
  bool is_right = true;
  for (int element = 0; element < n * n; element += 97) {
    double sum = 0;
    for (int k = 0; k < n; ++k) {
      sum += a[element / n * n + k] * b[k * n + element % n];
    }
    is_right &= is_close(c[element], sum);
  }
  return verdict(is_right);
}
