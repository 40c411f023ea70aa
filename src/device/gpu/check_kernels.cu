#include "device/gpu/check_kernels.hpp"

#include "device/digest.hpp"

namespace assay::gpu {
namespace {

__device__ std::size_t first_index() { return std::size_t{blockIdx.x} * blockDim.x + threadIdx.x; }
__device__ std::size_t grid_stride() { return std::size_t{gridDim.x} * blockDim.x; }

/// Merges the block's accumulators. Only thread 0 gets the total.
template <class Accumulator>
__device__ Accumulator merge_block(Accumulator mine) {
  // Raw bytes: a __shared__ array may not have a constructor.
  alignas(Accumulator) __shared__ unsigned char storage[check_threads * sizeof(Accumulator)];
  auto* shared = reinterpret_cast<Accumulator*>(storage);
  for (unsigned half = check_threads / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) {
      shared[threadIdx.x] = mine;
    }
    __syncthreads();
    if (threadIdx.x < half) {
      mine.merge(shared[threadIdx.x + half]);
    }
  }
  return mine;
}

template <class Accumulator>
__device__ void store_block_total(Accumulator mine, Accumulator* partials) {
  mine = merge_block(mine);
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = mine;
  }
}

template <class Wide, class Source>
__global__ void write_all(Array array, Source source) {
  for (std::size_t number = first_index(); number < array.holders(); number += grid_stride()) {
    array.write_holder<Wide>(number, source);
  }
}

template <class Wide>
__global__ void widen_all(Array array, Wide* wide) {
  for (std::size_t index = first_index(); index < array.size; index += grid_stride()) {
    wide[index] = array.load_wide<Wide>(index);
  }
}

template <class Wide>
__global__ void profile(const Wide* values, std::size_t size, double unit, Profile* partials) {
  Profile mine;
  for (std::size_t index = first_index(); index < size; index += grid_stride()) {
    mine.add(static_cast<double>(values[index]), unit);
  }
  store_block_total(mine, partials);
}

template <class Wide>
__global__ void compare(Array array, const Wide* expected, Bound bound, Comparison* partials) {
  Comparison mine;
  for (std::size_t index = first_index(); index < array.size; index += grid_stride()) {
    mine.add(array, index, expected[index], bound);
  }
  store_block_total(mine, partials);
}

template <class Wide>
__global__ void add_movement(const Wide* expected, std::size_t size, Movement movement) {
  for (std::size_t index = first_index(); index < size; index += grid_stride()) {
    movement.add(expected, index);
  }
}

__global__ void pool(Pooling pooling) {
  for (std::size_t run = first_index(); run < pooling.runs(); run += grid_stride()) {
    pooling.pool(run);
  }
}

__global__ void spoil_shared() {
  extern __shared__ unsigned words[];
  volatile unsigned* const stores = words;  // Nothing here reads them, and they must still be made.
  for (unsigned index = threadIdx.x; index < spoiled_shared_bytes / sizeof(unsigned);
       index += blockDim.x) {
    stores[index] = ~0U;
  }
}

struct Sum {
  unsigned long long value = 0;

  __device__ void merge(const Sum& other) { value += other.value; }
};

struct DigestBatch {
  DigestWords regions[digests_per_launch];
};

/// Each row of the grid takes one region.
__global__ void digest(DigestBatch batch, unsigned long long* totals) {
  const DigestWords words = batch.regions[blockIdx.y];
  if (blockIdx.x > 0 && std::size_t{blockIdx.x} * blockDim.x >= words.words()) {
    return;
  }
  Sum mine{first_index() == 0 ? words.odd_bytes_term() : 0};
#pragma unroll 4
  for (std::size_t index = first_index(); index < words.words(); index += grid_stride()) {
    mine.value += words.word_term(index);
  }
  mine = merge_block(mine);
  if (threadIdx.x == 0) {
    atomicAdd(&totals[blockIdx.y], mine.value);
  }
}

__global__ void sweep(uint4* zeros, std::size_t size) {
  unsigned seen = 0;
  for (std::size_t index = first_index(); index < size; index += grid_stride()) {
    const uint4 value = zeros[index];
    seen |= value.x | value.y | value.z | value.w;
  }
  if (seen != 0) {  // Never, but the compiler must keep the loads.
    zeros[0].x = 0;
  }
}

template <class Source>
CallStatus launch_write_all(Grid grid, Array array, const Source& source) {
  visit_wide_type(array.type, [&]<class Wide>(Wide) {
    write_all<Wide><<<grid.blocks, check_threads, 0, grid.stream>>>(array, source);
  });
  return ASSAY_GPU(GetLastError)();
}

}  // namespace

CallStatus launch_generate(Grid grid, Array array, const Generator& generator) {
  return launch_write_all(grid, array, generator);
}

CallStatus launch_nudge(Grid grid, Array array, const Nudge& nudge) {
  return launch_write_all(grid, array, nudge);
}

CallStatus launch_forge(Grid grid, Array array, const Forgery& forgery) {
  return launch_write_all(grid, array, forgery);
}

CallStatus launch_widen(Grid grid, Array array, void* wide) {
  visit_wide_type(array.type, [&]<class Wide>(Wide) {
    widen_all<Wide>
        <<<grid.blocks, check_threads, 0, grid.stream>>>(array, static_cast<Wide*>(wide));
  });
  return ASSAY_GPU(GetLastError)();
}

CallStatus launch_profile(Grid grid, Array expected, double unit, Profile* partials) {
  visit_wide_type(expected.type, [&]<class Wide>(Wide) {
    profile<<<grid.blocks, check_threads, 0, grid.stream>>>(static_cast<const Wide*>(expected.data),
                                                            expected.size, unit, partials);
  });
  return ASSAY_GPU(GetLastError)();
}

CallStatus launch_compare(Grid grid, Array array, const void* expected, const Bound& bound,
                          Comparison* partials) {
  visit_wide_type(array.type, [&]<class Wide>(Wide) {
    compare<Wide><<<grid.blocks, check_threads, 0, grid.stream>>>(
        array, static_cast<const Wide*>(expected), bound, partials);
  });
  return ASSAY_GPU(GetLastError)();
}

CallStatus launch_add_movement(Grid grid, Array expected, const Movement& movement) {
  visit_wide_type(expected.type, [&]<class Wide>(Wide) {
    add_movement<<<grid.blocks, check_threads, 0, grid.stream>>>(
        static_cast<const Wide*>(expected.data), expected.size, movement);
  });
  return ASSAY_GPU(GetLastError)();
}

CallStatus launch_pool(Grid grid, const Pooling& pooling) {
  pool<<<grid.blocks, check_threads, 0, grid.stream>>>(pooling);
  return ASSAY_GPU(GetLastError)();
}

CallStatus launch_spoil_shared(Grid grid) {
  spoil_shared<<<grid.blocks, check_threads, spoiled_shared_bytes, grid.stream>>>();
  return ASSAY_GPU(GetLastError)();
}

CallStatus launch_digest(Grid grid, const Region* regions, unsigned count, std::uint64_t* sums) {
  DigestBatch batch;
  for (unsigned index = 0; index < count; ++index) {
    batch.regions[index] = DigestWords(regions[index]);
  }
  digest<<<dim3(grid.blocks, count), check_threads, 0, grid.stream>>>(
      batch, reinterpret_cast<unsigned long long*>(sums));
  return ASSAY_GPU(GetLastError)();
}

CallStatus launch_sweep(Grid grid, Region zeros) {
  sweep<<<grid.blocks, check_threads, 0, grid.stream>>>(static_cast<uint4*>(zeros.data),
                                                        zeros.bytes / sizeof(uint4));
  return ASSAY_GPU(GetLastError)();
}

}  // namespace assay::gpu
