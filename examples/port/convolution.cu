// A square filter over a square image, with zeros beyond its edge.
#include "demo.hpp"

__global__ void convolve(const float* image, const float* filter, float* result, int n, int side) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) {
    return;
  }
  float sum = 0;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column) {
      const int from_x = x + column - side / 2;
      const int from_y = y + row - side / 2;
      if (from_x >= 0 && from_x < n && from_y >= 0 && from_y < n) {
        sum += image[from_y * n + from_x] * filter[row * side + column];
      }
    }
  }
  result[y * n + x] = sum;
}

int main(int argc, char** argv) {
  const int n = size_from(argc, argv, 1024);
  const int side = 5;
  const std::vector<float> image = random_values(n * n, 1);
  const std::vector<float> filter = random_values(side * side, 2);
  float* device_image = nullptr;
  float* device_filter = nullptr;
  float* device_result = nullptr;
  check(cudaMalloc(&device_image, image.size() * sizeof(float)));
  check(cudaMalloc(&device_filter, filter.size() * sizeof(float)));
  check(cudaMalloc(&device_result, image.size() * sizeof(float)));
  upload(device_image, image);
  upload(device_filter, filter);
  const dim3 block(8, 8);
  const dim3 grid((n + 7) / 8, (n + 7) / 8);
  for (int launch = 0; launch < launches; ++launch) {
    convolve<<<grid, block>>>(device_image, device_filter, device_result, n, side);
  }
  const std::vector<float> result = download(device_result, n * n);
  bool is_right = true;
  for (int pixel = 0; pixel < n * n; pixel += 13) {
    double sum = 0;
    for (int tap = 0; tap < side * side; ++tap) {
      const int x = pixel % n + tap % side - side / 2;
      const int y = pixel / n + tap / side - side / 2;
      sum += x >= 0 && x < n && y >= 0 && y < n ? image[y * n + x] * filter[tap] : 0;
    }
    is_right &= is_close(result[pixel], sum);
  }
  return verdict(is_right);
}
