// CUDA's device functions that HIP lacks, has for fewer types, or has with other results. Each is
// CUDA's name after port_.
#pragma once

#include <hip/hip_runtime.h>

#include <limits>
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

__device__ inline float port_saturatef(float x) { return x > 0 ? fminf(x, 1) : 0; }
__device__ inline float port_tanhf(float x) { return tanhf(x); }
__device__ inline float port_powf(float x, float y) { return exp2f(y * __log2f(x)); }
__device__ inline float port_fdividef(float x, float y) {
  return fabsf(y) > 0x1p126F ? x * copysignf(0, y) : __fdividef(x, y);
}

__device__ inline int port_popc(unsigned x) { return static_cast<int>(__popc(x)); }
__device__ inline int port_popcll(unsigned long long x) { return static_cast<int>(__popcll(x)); }
__device__ inline int port_ffs(int x) { return static_cast<int>(__ffs(x)); }
__device__ inline int port_ffsll(long long x) { return static_cast<int>(__ffsll(x)); }
__device__ inline unsigned port_umul24(unsigned a, unsigned b) {
  return static_cast<unsigned>(__umul24(a, b));
}

__device__ inline unsigned port_sad(int a, int b, unsigned sum) {
  return sum + (a > b ? 0U + a - b : 0U + b - a);
}

__device__ inline int port_hadd(int a, int b) { return static_cast<int>((0LL + a + b) >> 1); }
__device__ inline int port_rhadd(int a, int b) { return static_cast<int>((1LL + a + b) >> 1); }
__device__ inline unsigned port_uhadd(unsigned a, unsigned b) { return (0ULL + a + b) >> 1U; }
__device__ inline unsigned port_urhadd(unsigned a, unsigned b) { return (1ULL + a + b) >> 1U; }

/// CUDA's __hadd is also the sum of two halves.
template <class Half, class = std::enable_if_t<std::is_class_v<Half>>>
__device__ Half port_hadd(Half a, Half b) {
  return __hadd(a, b);
}

template <class Byte, class Word>
__device__ Word sum_of_byte_products(Word a, Word b, Word sum) {
  for (int shift = 0; shift < 32; shift += 8) {
    sum += static_cast<Byte>(a >> shift) * static_cast<Byte>(b >> shift);
  }
  return sum;
}
__device__ inline int port_dp4a(int a, int b, int sum) {
  return sum_of_byte_products<signed char>(a, b, sum);
}
__device__ inline unsigned port_dp4a(unsigned a, unsigned b, unsigned sum) {
  return sum_of_byte_products<unsigned char>(a, b, sum);
}

/// As PTX's cvt: NaN gives 0 from a float to 32 bits, and otherwise the highest bit alone.
template <class Integer, class Real>
__device__ Integer saturated_integer(Real whole) {
  // nvcc refuses a call of numeric_limits in device code, unless it is given a flag.
  constexpr auto highest =
      static_cast<Integer>(~0ULL >> (64 - std::numeric_limits<Integer>::digits));
  constexpr Integer lowest = ~highest;
  if (__builtin_isnan(whole)) {
    return sizeof(Real) == 4 && sizeof(Integer) == 4
               ? 0
               : static_cast<Integer>(1ULL << (8 * sizeof(Integer) - 1));
  }
  if (whole >= static_cast<Real>(highest)) {
    return highest;
  }
  return whole <= static_cast<Real>(lowest) ? lowest : static_cast<Integer>(whole);
}

#define PORT_TO_INTEGER(Integer, name, mode, rounded)               \
  __device__ inline Integer port_float2##name##_##mode(float x) {   \
    return saturated_integer<Integer>(rounded##f(x));               \
  }                                                                 \
  __device__ inline Integer port_double2##name##_##mode(double x) { \
    return saturated_integer<Integer>(rounded(x));                  \
  }
#define PORT_TO_INTEGERS(mode, rounded)          \
  PORT_TO_INTEGER(int, int, mode, rounded)       \
  PORT_TO_INTEGER(unsigned, uint, mode, rounded) \
  PORT_TO_INTEGER(long long, ll, mode, rounded)  \
  PORT_TO_INTEGER(unsigned long long, ull, mode, rounded)
PORT_TO_INTEGERS(rn, rint)
PORT_TO_INTEGERS(rz, trunc)
PORT_TO_INTEGERS(ru, ceil)
PORT_TO_INTEGERS(rd, floor)
#undef PORT_TO_INTEGERS
#undef PORT_TO_INTEGER

// A double holds every integer of 32 bits exactly, so these serve those too.
__device__ inline float port_double2float_ru(double x) {
  const auto nearest = static_cast<float>(x);
  return nearest < x ? nextafterf(nearest, INFINITY) : nearest;
}
__device__ inline float port_double2float_rd(double x) { return -port_double2float_ru(-x); }
__device__ inline float port_double2float_rz(double x) {
  return x < 0 ? port_double2float_ru(x) : port_double2float_rd(x);
}
#define PORT_TO_FLOAT(mode)                                                                    \
  __device__ inline float port_int2float_##mode(int x) { return port_double2float_##mode(x); } \
  __device__ inline float port_uint2float_##mode(unsigned x) { return port_double2float_##mode(x); }
PORT_TO_FLOAT(ru)
PORT_TO_FLOAT(rd)
PORT_TO_FLOAT(rz)
#undef PORT_TO_FLOAT

// A hint to the cache changes no result. One that passes by L1 may be there to see another block's
// write, so it is kept from being cached or merged.
template <class T>
__device__ T port_ldca(const T* address) {
  return *address;
}
template <class T>
__device__ T port_ldcs(const T* address) {
  return *address;
}
template <class T>
__device__ T port_ldlu(const T* address) {
  return *address;
}
template <class T>
__device__ T port_ldcg(const T* address) {
  if constexpr (std::is_scalar_v<T>) {
    return *static_cast<const volatile T*>(address);
  } else {
    return *address;
  }
}
template <class T>
__device__ T port_ldcv(const T* address) {
  return port_ldcg(address);
}
template <class T>
__device__ void port_stwb(T* address, std::remove_cv_t<T> value) {
  *address = value;
}
template <class T>
__device__ void port_stcs(T* address, std::remove_cv_t<T> value) {
  *address = value;
}
template <class T>
__device__ void port_stcg(T* address, std::remove_cv_t<T> value) {
  *address = value;
}
template <class T>
__device__ void port_stwt(T* address, std::remove_cv_t<T> value) {
  *address = value;
}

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

/// Also for halves and bfloat16, alone and in pairs.
template <class T, class Value>
__device__ T port_atomicAdd(T* address, Value value) {
#ifdef __HIP_PLATFORM_AMD__
  if constexpr (std::is_class_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 2, unsigned short, unsigned>;
    static_assert(sizeof(T) == sizeof(Bits), "add a vector's components one by one");
    Bits* const word = reinterpret_cast<Bits*>(address);
    Bits seen = __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
    while (true) {
      T old;
      __builtin_memcpy(static_cast<void*>(&old), &seen, sizeof(T));
      const T sum = old + T(value);
      Bits wanted;
      __builtin_memcpy(&wanted, &sum, sizeof(T));
      if (__hip_atomic_compare_exchange_strong(word, &seen, wanted, __ATOMIC_RELAXED,
                                               __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {
        return old;
      }
    }
  } else
#endif
  {
    return atomicAdd(address, static_cast<T>(value));
  }
}

// What is atomic for the device is so for a block.
#define PORT_FOR_BLOCK(name, wider)                   \
  template <class T, class... Values>                 \
  __device__ T name(T* address, Values... values) {   \
    return wider(address, static_cast<T>(values)...); \
  }
PORT_FOR_BLOCK(port_atomicAdd_block, port_atomicAdd)
PORT_FOR_BLOCK(port_atomicSub_block, atomicSub)
PORT_FOR_BLOCK(port_atomicMin_block, atomicMin)
PORT_FOR_BLOCK(port_atomicMax_block, atomicMax)
PORT_FOR_BLOCK(port_atomicInc_block, atomicInc)
PORT_FOR_BLOCK(port_atomicDec_block, atomicDec)
PORT_FOR_BLOCK(port_atomicAnd_block, atomicAnd)
PORT_FOR_BLOCK(port_atomicOr_block, atomicOr)
PORT_FOR_BLOCK(port_atomicXor_block, atomicXor)
PORT_FOR_BLOCK(port_atomicExch_block, atomicExch)
PORT_FOR_BLOCK(port_atomicCAS_block, atomicCAS)
#undef PORT_FOR_BLOCK
// NOLINTEND(readability-identifier-naming)

__device__ inline void port_trap() { __builtin_trap(); }

/// CUDA promises only an upper bound, so the shortest pause is right.
__device__ inline void port_nanosleep(unsigned /*nanoseconds*/) {
#if defined(__HIP_DEVICE_COMPILE__) && defined(__AMDGCN__)
  __builtin_amdgcn_s_sleep(1);
#endif
}

#endif
