// The lane model's speed: taskset -c 0 assay run benchmarks/light_threads.cu --wave 64
#include <chrono>
#include <cstdio>

constexpr unsigned threads = 256;
constexpr unsigned count = 1U << 24U;

__global__ void saxpy(const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += 2 * x[i];
}

__global__ void sum_by_shuffles(const float* x, float* y) {
  float value = x[blockIdx.x * blockDim.x + threadIdx.x];
  for (int offset = 16; offset > 0; offset /= 2) {
    value += __shfl_down_sync(~decltype(__activemask()){0}, value, offset, 32);
  }
  __syncthreads();
  if (threadIdx.x % 32 == 0) {
    atomicAdd(y, value);
  }
}

int main() {
  float* x = nullptr;
  float* y = nullptr;
  if (cudaMalloc(&x, count * sizeof(float)) != cudaSuccess ||
      cudaMalloc(&y, count * sizeof(float)) != cudaSuccess) {
    return 1;
  }
  for (const auto kernel : {saxpy, sum_by_shuffles}) {
    const auto start = std::chrono::steady_clock::now();
    kernel<<<count / threads, threads>>>(x, y);
    if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) {
      return 1;
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::printf("%s: %.1f million threads a second\n",
                kernel == saxpy ? "saxpy" : "sum_by_shuffles", count / taken.count() / 1e6);
  }
}
