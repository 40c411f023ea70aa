// The cases whose bottleneck is in how they use memory.
#include "mystery/cases.cuh"

namespace assay::kernels {
namespace {

using namespace mystery;

// 1: dram-bandwidth.
__global__ void mystery_1(const uint4* in, uint4* out) {
  out[thread_number()] = plus_one(in[thread_number()]);
}

// 2: uncoalesced-access. Neighbouring threads go down a column.
template <bool is_fixed>
__global__ void mystery_2(const Word* __restrict__ in, Word* __restrict__ out) {
#pragma unroll
  for (unsigned part = 0; part < 4; ++part) {
    const unsigned item = (blockIdx.x * 4 + part) * threads + threadIdx.x;
    const unsigned i = is_fixed ? item : item % side * side + item / side;
    out[i] = in[i] + 1;
  }
}

// 4: bank-conflicts. A column of the tile lies in one bank.
constexpr unsigned tile_side = 32;
constexpr unsigned tiles_across = side / tile_side;

template <bool is_fixed>
__global__ void mystery_4(const Word* __restrict__ in, Word* __restrict__ out) {
  __shared__ Word tile[tile_side][tile_side + (is_fixed ? 1 : 0)];
  const unsigned top = blockIdx.x % tiles_across * tile_side;
  const unsigned left = blockIdx.x / tiles_across * tile_side;
  const unsigned x = threadIdx.x % tile_side;
#pragma unroll
  for (unsigned step = 0; step < tile_side; step += threads / tile_side) {
    const unsigned y = step + threadIdx.x / tile_side;
    tile[y][x] = in[(top + y) * side + left + x];
  }
  __syncthreads();
#pragma unroll
  for (unsigned step = 0; step < tile_side; step += threads / tile_side) {
    const unsigned y = step + threadIdx.x / tile_side;
    out[(left + y) * side + top + x] = tile[x][y];
  }
}

// 7: atomic-contention. Every thread of the GPU adds to the same few counters.
constexpr unsigned quads_per_thread = 8;

template <bool is_fixed>
__global__ void mystery_7(const uint4* __restrict__ in, Word* counts) {
  __shared__ Word own_counts[bins];
  if (is_fixed && threadIdx.x < bins) {
    own_counts[threadIdx.x] = 0;
  }
  __syncthreads();
#pragma unroll
  for (unsigned part = 0; part < quads_per_thread; ++part) {
    const uint4 quad = in[(blockIdx.x * quads_per_thread + part) * threads + threadIdx.x];
    for (const Word value : {quad.x, quad.y, quad.z, quad.w}) {
      atomicAdd(is_fixed ? &own_counts[value % bins] : &counts[value % bins], 1U);
    }
  }
  __syncthreads();
  if (is_fixed && threadIdx.x < bins) {
    atomicAdd(&counts[threadIdx.x], own_counts[threadIdx.x]);
  }
}

__global__ void clear_bins(Word* counts) { counts[threadIdx.x] = 0; }

template <bool is_fixed>
void launch_7(const Word* in, Word* out, Stream stream) {
  clear_bins<<<1, bins, 0, stream>>>(out);
  launch<mystery_7<is_fixed>, quads / quads_per_thread / threads, uint4, Word>(in, out, stream);
}

// 8: register-spill. An array that is indexed at run time lives in local memory.
template <bool is_fixed>
__global__ void mystery_8(const uint4* in, uint4* out) {
  const uint4 quad = in[thread_number()];
  Word table[table_words];
#pragma unroll
  for (unsigned index = 0; index < table_words; ++index) {
    table[index] = table_entry(quad.x, index);
  }
  const auto look_up = [&](Word value) {
    return is_fixed ? table_entry(quad.x, value % table_words) : table[value % table_words];
  };
  out[thread_number()] = {look_up(quad.x), look_up(quad.y), look_up(quad.z), look_up(quad.w)};
}

// 10: cache-bandwidth. The same sum of a small table is worked out again for every row.
constexpr unsigned tapped_quads = tapped_words / 4;

template <bool is_fixed>
__global__ void mystery_10(const uint4* __restrict__ in, uint4* __restrict__ out) {
  uint4 sum{};
#pragma unroll 8
  for (unsigned tap = 0; tap < taps; ++tap) {
    sum = add(sum, in[(thread_number() + tap * (tap_stride / 4)) % tapped_quads]);
  }
#pragma unroll 8
  for (unsigned row = 0; row < (is_fixed ? quads / tapped_quads : 1); ++row) {
    const unsigned i = row * tapped_quads + thread_number();
    out[i] = add(in[i], sum);
  }
}

ASSAY_EXTEND(mystery, p) {
  constexpr unsigned grid = quads / threads;
  constexpr unsigned tiles = tiles_across * tiles_across;
  add_case(p, 1, launch<mystery_1, grid>, nullptr);
  add_case(p, 2, launch<mystery_2<false>, grid, Word>, launch<mystery_2<true>, grid, Word>);
  add_case(p, 4, launch<mystery_4<false>, tiles, Word>, launch<mystery_4<true>, tiles, Word>);
  add_case(p, 7, launch_7<false>, launch_7<true>);
  add_case(p, 8, launch<mystery_8<false>, grid>, launch<mystery_8<true>, grid>);
  add_case(p, 10, launch<mystery_10<false>, grid>,
           launch<mystery_10<true>, tapped_quads / threads>);
}

}  // namespace
}  // namespace assay::kernels
