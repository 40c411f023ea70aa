// Adds values into bins at scattered indices.
#include "demo.hpp"

__global__ void scatter(const int* indices, const float* values, float* bins, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    atomicAdd(&bins[indices[i]], values[i]);
  }
}

int main(int argc, char** argv) {
  const int n = size_from(argc, argv, 1 << 21);
  const int bin_count = 1 << 16;
  const std::vector<float> values = random_values(n, 1);
  std::vector<int> indices(n);
  std::vector<double> expected(bin_count);
  for (int i = 0; i < n; ++i) {
    indices[i] = static_cast<int>(i * 2654435761U >> 16U);
    expected[indices[i]] += values[i];
  }
  int* device_indices = nullptr;
  float* device_values = nullptr;
  float* device_bins = nullptr;
  check(cudaMalloc(&device_indices, n * sizeof(int)));
  check(cudaMalloc(&device_values, n * sizeof(float)));
  check(cudaMalloc(&device_bins, bin_count * sizeof(float)));
  upload(device_indices, indices);
  upload(device_values, values);
  for (int launch = 0; launch < launches; ++launch) {
    check(cudaMemset(device_bins, 0, bin_count * sizeof(float)));
    scatter<<<(n + 255) / 256, 256>>>(device_indices, device_values, device_bins, n);
  }
  const std::vector<float> bins = download(device_bins, bin_count);
  bool is_right = true;
  for (int bin = 0; bin < bin_count; ++bin) {
    is_right &= is_close(bins[bin], expected[bin]);
  }
  return verdict(is_right);
}
