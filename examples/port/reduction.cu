// A sum in two kernels: a tree in each block, and then warps. The second mixes warpSize with 32, so
// a straight translation counts some values twice on AMD.
#include "demo.hpp"

constexpr int threads = 256;

__global__ void sum_blocks(const float* values, float* block_sums, int n) {
  __shared__ float sums[threads];
  const int thread = threadIdx.x;
  const int i = blockIdx.x * blockDim.x + thread;
  sums[thread] = i < n ? values[i] : 0;
  __syncthreads();
  for (int stride = threads / 2; stride > 0; stride /= 2) {
    if (thread < stride) {
      sums[thread] += sums[thread + stride];
    }
    __syncthreads();
  }
  if (thread == 0) {
    block_sums[blockIdx.x] = sums[0];
  }
}

__global__ void sum_warps(const float* block_sums, float* total, int blocks) {
  float sum = 0;
  for (int block = threadIdx.x; block < blocks; block += threads) {
    sum += block_sums[block];
  }
  for (int distance = warpSize / 2; distance > 0; distance /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, distance);
  }
  if (threadIdx.x % 32 == 0) {
    atomicAdd(total, sum);
  }
}

int main(int argc, char** argv) {
  const int n = size_from(argc, argv, 1 << 21);
  const int blocks = (n + threads - 1) / threads;
  const std::vector<float> values = random_values(n, 1);
  float* device_values = nullptr;
  float* device_block_sums = nullptr;
  float* device_total = nullptr;
  check(cudaMalloc(&device_values, n * sizeof(float)));
  check(cudaMalloc(&device_block_sums, blocks * sizeof(float)));
  check(cudaMalloc(&device_total, sizeof(float)));
  upload(device_values, values);
  for (int launch = 0; launch < launches; ++launch) {
    check(cudaMemset(device_total, 0, sizeof(float)));
    sum_blocks<<<blocks, threads>>>(device_values, device_block_sums, n);
    sum_warps<<<1, threads>>>(device_block_sums, device_total, blocks);
  }
  double expected = 0;
  for (const float value : values) {
    expected += value;
  }
  return verdict(is_close(download(device_total, 1)[0], expected));
}
