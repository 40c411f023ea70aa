// Warps of 32 lanes on any GPU. On AMD each half of a 64-lane wave is a warp of its own, so code
// that was written for CUDA's warps keeps its meaning. On NVIDIA these are CUDA's own calls.
#pragma once

#include <hip/hip_runtime.h>

constexpr int warpSize32 = 32;  // NOLINT(readability-identifier-naming)

namespace warp32 {

constexpr int size = 32;

inline hipError_t get_size(int* lanes) {
  *lanes = size;
  return hipSuccess;
}

#if defined(__HIPCC__) || defined(__CUDACC__)

/// Only the lower 32 bits count.
using Mask = unsigned long long;

__device__ inline unsigned lane() {
  return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % size;
}

#ifdef __HIP_PLATFORM_AMD__

// A wave's lanes are in step, so a mask only says whose values count.
__device__ inline unsigned ballot_sync(Mask mask, int predicate) {
  return static_cast<unsigned>(static_cast<Mask>(__ballot(predicate)) >> (__lane_id() & 32U) &
                               mask);
}

__device__ inline unsigned activemask() { return ballot_sync(~0ULL, 1); }
__device__ inline int any_sync(Mask mask, int predicate) {
  return ballot_sync(mask, predicate) != 0;
}
__device__ inline int all_sync(Mask mask, int predicate) {
  return ballot_sync(mask, !predicate) == 0;
}

__device__ inline void syncwarp(Mask /*mask*/ = ~0ULL) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

// NVIDIA reads five bits of a lane or a distance.
template <class T>
__device__ auto shfl_sync(Mask /*mask*/, T value, int source, int width = size) {
  return __shfl(value, source & (width - 1), width);
}

template <class T>
__device__ auto shfl_up_sync(Mask /*mask*/, T value, unsigned distance, int width = size) {
  return __shfl_up(value, distance % size, width);
}

template <class T>
__device__ auto shfl_down_sync(Mask /*mask*/, T value, unsigned distance, int width = size) {
  return __shfl_down(value, distance % size, width);
}

template <class T>
__device__ auto shfl_xor_sync(Mask /*mask*/, T value, int bits, int width = size) {
  return __shfl_xor(value, bits & (size - 1), width);
}

template <class T>
__device__ unsigned match_any_sync(Mask mask, T value) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof(value));
  unsigned equal = 0;
  for (int other = 0; other < size; ++other) {
    equal |= (__shfl(bits, other, size) == bits ? 1U : 0U) << other;
  }
  return equal & ballot_sync(mask, 1);
}

template <class T>
__device__ unsigned match_all_sync(Mask mask, T value, int* predicate) {
  const unsigned members = ballot_sync(mask, 1);
  *predicate = match_any_sync(mask, value) == members;
  return *predicate != 0 ? members : 0;
}

template <class T, class Combine>
__device__ T reduce(Mask mask, T value, Combine combine) {
  const unsigned members = ballot_sync(mask, 1);
  if (__all(members == ~0U)) {
    for (int bits = size / 2; bits > 0; bits /= 2) {
      value = combine(value, __shfl_xor(value, bits, size));
    }
    return value;
  }
  const unsigned others = members & ~(1U << lane());
  T total = value;
  for (int other = 0; other < size; ++other) {
    const T theirs = __shfl(value, other, size);
    total = (others >> other & 1U) != 0 ? combine(total, theirs) : total;
  }
  return total;
}

#define WARP32_REDUCE(name, combined)                                     \
  template <class T>                                                      \
  __device__ auto name(Mask mask, T value) {                              \
    return reduce(mask, +value, [](auto a, auto b) { return combined; }); \
  }

/// Lets the active lanes of a wave through one at a time. Otherwise a lane that holds a lock would
/// never run while the others spin on it.
class Turns {
 public:
  __device__ bool next() {
    syncwarp();
    current_ = waiting_ & (~waiting_ + 1);
    waiting_ ^= current_;
    return current_ != 0;
  }
  __device__ bool is_mine() const { return (current_ >> __lane_id() & 1U) != 0; }

 private:
  Mask waiting_ = __ballot(1);
  Mask current_ = 0;
};

#else

#define WARP32_FORWARD(name)                                    \
  template <class... Arguments>                                 \
  __device__ auto name(Mask mask, Arguments... arguments) {     \
    return __##name(static_cast<unsigned>(mask), arguments...); \
  }
WARP32_FORWARD(ballot_sync)
WARP32_FORWARD(any_sync)
WARP32_FORWARD(all_sync)
WARP32_FORWARD(shfl_sync)
WARP32_FORWARD(shfl_up_sync)
WARP32_FORWARD(shfl_down_sync)
WARP32_FORWARD(shfl_xor_sync)
WARP32_FORWARD(match_any_sync)
WARP32_FORWARD(match_all_sync)
#undef WARP32_FORWARD

#define WARP32_REDUCE(name, combined)                    \
  template <class T>                                     \
  __device__ auto name(Mask mask, T value) {             \
    return __##name(static_cast<unsigned>(mask), value); \
  }

__device__ inline unsigned activemask() { return __activemask(); }
__device__ inline void syncwarp(Mask mask = ~0ULL) { __syncwarp(static_cast<unsigned>(mask)); }

/// NVIDIA's lanes advance apart, so all have the first turn.
class Turns {
 public:
  __device__ bool next() { return ++turn_ == 1; }
  __device__ bool is_mine() const { return turn_ == 1; }

 private:
  int turn_ = 0;
};

#endif

WARP32_REDUCE(reduce_add_sync, a + b)
WARP32_REDUCE(reduce_min_sync, a < b ? a : b)
WARP32_REDUCE(reduce_max_sync, a < b ? b : a)
WARP32_REDUCE(reduce_and_sync, a& b)
WARP32_REDUCE(reduce_or_sync, a | b)
WARP32_REDUCE(reduce_xor_sync, a ^ b)
#undef WARP32_REDUCE

// The calls from before CUDA 9, which have no mask.
#define WARP32_UNMASKED(name)                       \
  template <class... Arguments>                     \
  __device__ auto name(Arguments... arguments) {    \
    return name##_sync(activemask(), arguments...); \
  }
WARP32_UNMASKED(ballot)
WARP32_UNMASKED(any)
WARP32_UNMASKED(all)
WARP32_UNMASKED(shfl)
WARP32_UNMASKED(shfl_up)
WARP32_UNMASKED(shfl_down)
WARP32_UNMASKED(shfl_xor)
#undef WARP32_UNMASKED

#endif

}  // namespace warp32
