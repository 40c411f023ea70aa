// The lane model's speed, and with --unchecked the cost of its checks: benchmarks/lanes runs it.
#include <sys/resource.h>

#include <chrono>
#include <cstdio>
#include <string_view>

constexpr unsigned threads = 256;
constexpr unsigned count = 1U << 24U;
constexpr unsigned tile = 16;
constexpr unsigned side = 384;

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

/// Every thread fences, and every block passes through one counter.
__global__ void fenced(const float* x, float* y) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  y[1 + i] = x[i];
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0 && atomicAdd(y, 1.0F) == static_cast<float>(gridDim.x - 1)) {
    __threadfence();
    y[0] = y[1];
  }
}

/// All cores update one counter.
__global__ void append(const float* x, float* y) {
  const auto place = static_cast<unsigned>(atomicAdd(y, 1.0F));
  y[1 + place] = x[0];
}

/// All cores read the same bytes.
__global__ void naive_product(const float* x, float* y) {
  const unsigned row = blockIdx.y * tile + threadIdx.y;
  const unsigned column = blockIdx.x * tile + threadIdx.x;
  float sum = 0;
  for (unsigned k = 0; k < side; ++k) {
    sum += x[row * side + k] * x[(side + k) * side + column];
  }
  y[row * side + column] = sum;
}

__global__ void tiled_product(const float* x, float* y) {
  __shared__ float a[tile][tile];
  __shared__ float b[tile][tile];
  const unsigned row = blockIdx.y * tile + threadIdx.y;
  const unsigned column = blockIdx.x * tile + threadIdx.x;
  float sum = 0;
  for (unsigned first = 0; first < side; first += tile) {
    a[threadIdx.y][threadIdx.x] = x[row * side + first + threadIdx.x];
    b[threadIdx.y][threadIdx.x] = x[(side + first + threadIdx.y) * side + column];
    __syncthreads();
    for (unsigned k = 0; k < tile; ++k) {
      sum += a[threadIdx.y][k] * b[k][threadIdx.x];
    }
    __syncthreads();
  }
  y[row * side + column] = sum;
}

struct Workload {
  std::string_view name;
  void (*kernel)(const float*, float*);
  dim3 grid;
  dim3 block;
};

constexpr Workload workloads[] = {
    {"saxpy", saxpy, count / threads, threads},
    {"shuffles", sum_by_shuffles, count / threads / 4, threads},
    {"fenced", fenced, count / threads / 4, threads},
    {"append", append, count / threads / 4, threads},
    {"naive-product", naive_product, {side / tile, side / tile}, {tile, tile}},
    {"tiled-product", tiled_product, {side / tile, side / tile}, {tile, tile}},
};

/// Prints the seconds that the named workload takes, and the process's peak memory in MiB.
int main(int argc, char** argv) {
  float* x = nullptr;
  float* y = nullptr;
  constexpr std::size_t bytes = count * sizeof(float);
  if (argc != 2 || cudaMalloc(&x, bytes) != cudaSuccess || cudaMalloc(&y, bytes) != cudaSuccess ||
      cudaMemset(x, 0, bytes) != cudaSuccess || cudaMemset(y, 0, bytes) != cudaSuccess) {
    return 1;
  }
  for (const Workload& workload : workloads) {
    if (workload.name != argv[1]) {
      continue;
    }
    const auto start = std::chrono::steady_clock::now();
    workload.kernel<<<workload.grid, workload.block>>>(x, y);
    if (cudaGetLastError() != cudaSuccess || cudaDeviceSynchronize() != cudaSuccess) {
      return 1;
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::printf("%.3f %ld\n", taken.count(), usage.ru_maxrss / 1024);
    return 0;
  }
  return 1;
}
