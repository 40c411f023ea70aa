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

template <class T>
__global__ void generate(T* values, Generator generator) {
  for (std::size_t index = first_index(); index < generator.size; index += grid_stride()) {
    values[index] = generator.at<T>(index);
  }
}

template <class T>
__global__ void widen_all(const T* values, std::size_t size, detail::Wide<T>* wide) {
  for (std::size_t index = first_index(); index < size; index += grid_stride()) {
    wide[index] = detail::widen(values[index]);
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

template <class T>
__global__ void compare(const T* values, const detail::Wide<T>* expected, std::size_t size,
                        Bound bound, Comparison* partials) {
  Comparison mine;
  for (std::size_t index = first_index(); index < size; index += grid_stride()) {
    mine.add(index, values[index], expected[index], bound);
  }
  store_block_total(mine, partials);
}

struct Sum {
  unsigned long long value = 0;

  __device__ void merge(const Sum& other) { value += other.value; }
};

__global__ void digest(DigestWords words, unsigned long long* total) {
  Sum mine{first_index() == 0 ? words.odd_bytes_term() : 0};
#pragma unroll 4
  for (std::size_t index = first_index(); index < words.words(); index += grid_stride()) {
    mine.value += words.word_term(index);
  }
  mine = merge_block(mine);
  if (threadIdx.x == 0) {
    atomicAdd(total, mine.value);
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

}  // namespace

CallStatus launch_generate(Grid grid, Array array, const Generator& generator) {
  visit_type(array.type, [&]<class T>(T) {
    generate<<<grid.blocks, check_threads, 0, grid.stream>>>(static_cast<T*>(array.data),
                                                             generator);
  });
  return ASSAY_GPU(GetLastError)();
}

CallStatus launch_widen(Grid grid, Array array, void* wide) {
  visit_type(array.type, [&]<class T>(T) {
    widen_all<<<grid.blocks, check_threads, 0, grid.stream>>>(
        static_cast<const T*>(array.data), array.size, static_cast<detail::Wide<T>*>(wide));
  });
  return ASSAY_GPU(GetLastError)();
}

CallStatus launch_profile(Grid grid, Array expected, double unit, Profile* partials) {
  visit_type(expected.type, [&]<class T>(T) {
    profile<<<grid.blocks, check_threads, 0, grid.stream>>>(
        static_cast<const detail::Wide<T>*>(expected.data), expected.size, unit, partials);
  });
  return ASSAY_GPU(GetLastError)();
}

CallStatus launch_compare(Grid grid, Array array, const void* expected, const Bound& bound,
                          Comparison* partials) {
  visit_type(array.type, [&]<class T>(T) {
    compare<<<grid.blocks, check_threads, 0, grid.stream>>>(
        static_cast<const T*>(array.data), static_cast<const detail::Wide<T>*>(expected),
        array.size, bound, partials);
  });
  return ASSAY_GPU(GetLastError)();
}

CallStatus launch_digest(Grid grid, Region region, std::uint64_t* sum) {
  digest<<<grid.blocks, check_threads, 0, grid.stream>>>(
      DigestWords(region), reinterpret_cast<unsigned long long*>(sum));
  return ASSAY_GPU(GetLastError)();
}

CallStatus launch_sweep(Grid grid, Region zeros) {
  sweep<<<grid.blocks, check_threads, 0, grid.stream>>>(static_cast<uint4*>(zeros.data),
                                                        zeros.bytes / sizeof(uint4));
  return ASSAY_GPU(GetLastError)();
}

}  // namespace assay::gpu
