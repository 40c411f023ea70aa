// A sum whose last block adds up the others' sums, with no fence. A GPU nearly always gets it
// right. `assay run examples/last_block.cu` finds the race, and with -DFENCED there is none.
#include <cstdio>

constexpr unsigned blocks = 8;

__device__ unsigned finished_blocks;

__global__ void sum(int* partial_sums, int* total) {
  partial_sums[blockIdx.x] = static_cast<int>(blockIdx.x);
#ifdef FENCED
  __threadfence();
#endif
  if (atomicAdd(&finished_blocks, 1U) == blocks - 1) {
    __threadfence();
    *total = 0;
    for (unsigned block = 0; block < blocks; ++block) {
      *total += partial_sums[block];
    }
  }
}

int main() {
  int* sums = nullptr;
  if (cudaMallocManaged(&sums, (blocks + 1) * sizeof(int)) != cudaSuccess) {
    return 2;
  }
  sum<<<blocks, 1>>>(sums, sums + blocks);
  if (cudaDeviceSynchronize() != cudaSuccess) {
    return 2;
  }
  std::printf("%d\n", sums[blocks]);
}
