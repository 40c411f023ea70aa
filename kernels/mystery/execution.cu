// The cases whose bottleneck is in how their work is issued.
#include "mystery/cases.cuh"

#include <utility>

namespace assay::kernels {
namespace {

using namespace mystery;

// 3: compute.
__global__ void mystery_3(const uint4* in, uint4* out) {
  const uint4 quad = in[thread_number()];
  out[thread_number()] = {scramble(quad.x, chain_steps), scramble(quad.y, chain_steps),
                          scramble(quad.z, chain_steps), scramble(quad.w, chain_steps)};
}

// 5: divergence. Neighbouring threads take different paths.
// Not inlined, or the compiler would merge the paths into one with a choice of constants.
template <unsigned path>
__device__ __noinline__ Word take_path(Word value) {
  return walk_path(value, path);
}

template <unsigned... path>
__device__ Word take_one_of(std::integer_sequence<unsigned, path...>, unsigned chosen, Word value) {
  ((value = chosen == path ? take_path<path>(value) : value), ...);
  return value;
}

template <bool is_fixed>
__global__ void mystery_5(const Word* in, Word* out) {
  // The twin sorts the block's words by path, through shared memory, and back.
  constexpr unsigned per_path = threads / paths;
  __shared__ Word sorted[paths][per_path + 4];
  const unsigned path = is_fixed ? threadIdx.x / per_path : threadIdx.x % paths;
  const auto walk = [&](Word value) {
    return take_one_of(std::make_integer_sequence<unsigned, paths>(), path, value);
  };
  if constexpr (is_fixed) {
    Word& own = sorted[threadIdx.x % paths][threadIdx.x / paths];
    own = in[thread_number()];
    __syncthreads();
    sorted[path][threadIdx.x % per_path] = walk(sorted[path][threadIdx.x % per_path]);
    __syncthreads();
    out[thread_number()] = own;
  } else {
    out[thread_number()] = walk(in[thread_number()]);
  }
}

// 6: low-parallelism. A few blocks do it all.
constexpr unsigned few_blocks = 16;

template <bool is_fixed>
__global__ void mystery_6(const uint4* in, uint4* out) {
  for (unsigned i = thread_number(); i < quads; i += gridDim.x * threads) {
    out[i] = plus_one(in[i]);
  }
}

// 9: latency. Each thread has two bytes in flight at a time.
template <bool is_fixed>
__global__ void mystery_9(const std::uint16_t* __restrict__ in, Word* __restrict__ out) {
  constexpr unsigned in_flight = is_fixed ? 16 : 1;
  Word sum = 0;
#pragma unroll in_flight
  for (unsigned row = 0; row < summed_rows; ++row) {
    sum += in[row * summed_columns + thread_number()];
  }
  out[thread_number()] = sum;
}

// 11: launch-overhead. The work is cut into hundreds of launches.
template <unsigned launches>
__global__ void mystery_11(const uint4* in, uint4* out) {
  out[thread_number()] = plus_one(in[thread_number()]);
}

template <unsigned launches>
void launch_11(const Word* in, Word* out, Stream stream) {
  for (unsigned start = 0; start < words; start += words / launches) {
    launch<mystery_11<launches>, quads / launches / threads>(in + start, out + start, stream);
  }
}

ASSAY_EXTEND(mystery, p) {
  constexpr unsigned grid = quads / threads;
  constexpr unsigned sums = summed_columns / threads;
  add_case(p, 3, launch<mystery_3, grid>, nullptr);
  add_case(p, 5, launch<mystery_5<false>, 4 * grid, Word>, launch<mystery_5<true>, 4 * grid, Word>);
  add_case(p, 6, launch<mystery_6<false>, few_blocks>, launch<mystery_6<true>, grid>);
  add_case(p, 9, launch<mystery_9<false>, sums, std::uint16_t, Word>,
           launch<mystery_9<true>, sums, std::uint16_t, Word>);
  add_case(p, 11, launch_11<512>, launch_11<1>);
}

}  // namespace
}  // namespace assay::kernels
