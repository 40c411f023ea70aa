// c = a + b, one element a thread, in blocks of one warp.
#include "demo.hpp"

__global__ void vector_add(const float* a, const float* b, float* c, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    c[i] = a[i] + b[i];
  }
}

int main(int argc, char** argv) {
  const int n = size_from(argc, argv, 1 << 23);
  const std::vector<float> a = random_values(n, 1);
  const std::vector<float> b = random_values(n, 2);
  float* device_a = nullptr;
  float* device_b = nullptr;
  float* device_c = nullptr;
  check(cudaMalloc(&device_a, n * sizeof(float)));
  check(cudaMalloc(&device_b, n * sizeof(float)));
  check(cudaMalloc(&device_c, n * sizeof(float)));
  upload(device_a, a);
  upload(device_b, b);
  for (int launch = 0; launch < launches; ++launch) {
    vector_add<<<(n + 31) / 32, 32>>>(device_a, device_b, device_c, n);
  }
  const std::vector<float> c = download(device_c, n);
  bool is_right = true;
  for (int i = 0; i < n; ++i) {
    is_right &= c[i] == a[i] + b[i];
  }
  return verdict(is_right);
}
