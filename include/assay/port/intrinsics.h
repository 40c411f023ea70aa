// CUDA's device functions that HIP lacks, or has for fewer types. Each is CUDA's name after port_.
#pragma once

#include <hip/hip_runtime.h>

#include <type_traits>

#if defined(__HIPCC__) || defined(__CUDACC__)

/// Like CUDA's, these pass over a NaN.
template <class A, class B, class T = std::common_type_t<A, B, int>>
__host__ __device__ T port_min(A a, B b) {
  return static_cast<T>(b) < static_cast<T>(a) || __builtin_isnan(static_cast<double>(a)) ? b : a;
}

template <class A, class B, class T = std::common_type_t<A, B, int>>
__host__ __device__ T port_max(A a, B b) {
  return static_cast<T>(a) < static_cast<T>(b) || __builtin_isnan(static_cast<double>(a)) ? b : a;
}

#define PORT_TYPED(T, least, greatest)                                    \
  __host__ __device__ inline T least(T a, T b) { return port_min(a, b); } \
  __host__ __device__ inline T greatest(T a, T b) { return port_max(a, b); }
PORT_TYPED(unsigned, port_umin, port_umax)
PORT_TYPED(long long, port_llmin, port_llmax)
PORT_TYPED(unsigned long long, port_ullmin, port_ullmax)
#undef PORT_TYPED

template <class Next>
__device__ unsigned update_for_system(unsigned* address, Next next) {
  unsigned seen = *address;
  for (unsigned assumed = ~seen; assumed != seen;) {
    assumed = seen;
    seen = atomicCAS_system(address, assumed, next(assumed));
  }
  return seen;
}

// NOLINTBEGIN(readability-identifier-naming): CUDA's names.
__device__ inline unsigned port_atomicInc_system(unsigned* address, unsigned most) {
  return update_for_system(address, [=](unsigned old) { return old >= most ? 0 : old + 1; });
}

__device__ inline unsigned port_atomicDec_system(unsigned* address, unsigned most) {
  return update_for_system(address,
                           [=](unsigned old) { return old == 0 || old > most ? most : old - 1; });
}
// NOLINTEND(readability-identifier-naming)

#endif
