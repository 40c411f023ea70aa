// Ceilings for writing DRAM, and for reading the last-level cache and shared memory.
#include "common/block_sum.cuh"
#include "common/special_problems.hpp"
#include "common/tabulate.cuh"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr unsigned threads = 512;
constexpr unsigned blocks_per_multiprocessor = 4;

__global__ void __launch_bounds__(threads)
    write_all(const float* value, float* out, std::size_t n) {
  const float mine = *value;
  for (std::size_t i = thread_index(); i < n / 4; i += grid_stride()) {
    reinterpret_cast<float4*>(out)[i] = make_float4(mine, mine, mine, mine);
  }
  if (const std::size_t i = n / 4 * 4 + thread_index(); i < n) {
    out[i] = mine;
  }
}

struct Written {
  const float* value;

  __device__ double operator()(std::size_t /*index*/) const { return *value; }
};

ASSAY_EXTEND(_write, p) {
  const auto value = p.buffer<float>("value");
  const auto out = p.buffer<float>("out");
  p.expect_on_gpu(out, [=](Stream stream, double* expected) {
    tabulate(stream, expected, out.size(), Written{value});
  });
  p.baseline("vectorised", [=](Stream stream) {
    write_all<<<grid_for(out.size() / 8, threads), threads, 0, stream>>>(value, out, out.size());
  });
}

__device__ unsigned sum_of(uint4 words) { return (words.x + words.y) + (words.z + words.w); }

__device__ void add_to_total(unsigned sum, std::uint32_t* total) {
  sum = block_sum(sum);
  if (threadIdx.x == 0) {
    atomicAdd(total, sum);
  }
}

__device__ uint4 load_past_first_cache(const uint4* address) {
#ifdef __HIP_PLATFORM_AMD__
  return *address;  // It holds 32 KiB at most, a fraction of what a compute unit reads in a pass.
#else
  return __ldcg(address);
#endif
}

/// `vectors` is a power of two.
__global__ void __launch_bounds__(threads)
    read_cache(const uint4* in, std::size_t vectors, std::size_t repeats, std::uint32_t* total) {
  unsigned sum = 0;
#pragma unroll 4
  for (std::size_t i = thread_index(); i < repeats * vectors; i += grid_stride()) {
    sum += sum_of(load_past_first_cache(&in[i & (vectors - 1)]));
  }
  add_to_total(sum, total);
}

ASSAY_EXTEND(_cache, p) {
  const auto repeats = p.dim("repeats");
  const auto in = p.buffer<std::uint32_t>("in");
  const auto total = p.buffer<std::uint32_t>("total");
  const unsigned grid = blocks_per_multiprocessor * p.device().multiprocessors;
  p.baseline("vectorised", [=](Stream stream) {
    read_cache<<<grid, threads, 0, stream>>>(reinterpret_cast<const uint4*>(in.data()),
                                             in.size() / 4, repeats, total);
  });
}

constexpr unsigned tile_vectors = 1024;
constexpr unsigned shared_reads = 4096;

/// `stride` is the block's size. As an argument, it hides that the same addresses recur.
__global__ void __launch_bounds__(threads)
    read_shared(const uint4* in, unsigned stride, std::uint32_t* total) {
  __shared__ uint4 tile[tile_vectors];
  for (unsigned i = threadIdx.x; i < tile_vectors; i += threads) {
    tile[i] = in[i];
  }
  __syncthreads();
  unsigned sum = 0;
#pragma unroll 16
  for (unsigned read = 0; read < shared_reads; ++read) {
    sum += sum_of(tile[(threadIdx.x + read * stride) % tile_vectors]);
  }
  add_to_total(sum, total);
}

ASSAY_INTERNAL_PROBLEM(_shared, p) {
  const unsigned grid = blocks_per_multiprocessor * p.device().multiprocessors;
  const std::size_t passes = std::size_t{grid} * threads * shared_reads / tile_vectors;
  const auto in = p.input<std::uint32_t>("in", 4 * tile_vectors).uniform(0, 0x1p32);
  const auto total = p.inout<std::uint32_t>("total", 1);
  p.bytes(passes * tile_vectors * sizeof(uint4));
  p.expect(total, [=](std::size_t) {
    std::uint64_t sum = total.host(0);
    for (std::size_t i = 0; i < in.size(); ++i) {
      sum += passes * in.host(i);
    }
    return static_cast<std::uint32_t>(sum);
  });
  p.baseline("vectorised", [=](Stream stream) {
    read_shared<<<grid, threads, 0, stream>>>(reinterpret_cast<const uint4*>(in.data()), threads,
                                              total);
  });
}

}  // namespace
}  // namespace assay::kernels
