// CUDA's functions of halves that HIP lacks, or has with other results. Each is CUDA's name after
// port_, and the templates also take bfloat16. They use no conversion operator, since PyTorch's
// builds turn those off.
#pragma once

#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

#include <climits>

#if defined(__HIPCC__) || defined(__CUDACC__)

namespace port_halves {

constexpr float largest = 65504;

__device__ inline int saturated_int(float whole) {
  if (fabsf(whole) > largest) {
    return whole > 0 ? INT_MAX : INT_MIN;
  }
  return __builtin_isnan(whole) ? 0 : static_cast<int>(whole);
}

__device__ inline unsigned saturated_uint(float whole) {
  if (whole > largest) {
    return UINT_MAX;
  }
  return whole > 0 ? static_cast<unsigned>(whole) : 0;
}

/// Of a comparison's result.
template <class Pair>
__device__ bool holds_for_neither(const Pair& outcome) {
  return __low2float(outcome) == 0 && __high2float(outcome) == 0;
}

}  // namespace port_halves

#define PORT_FROM_HALF(mode, rounded)                             \
  __device__ inline int port_half2int_##mode(__half x) {          \
    return port_halves::saturated_int(rounded(__half2float(x)));  \
  }                                                               \
  __device__ inline unsigned port_half2uint_##mode(__half x) {    \
    return port_halves::saturated_uint(rounded(__half2float(x))); \
  }
PORT_FROM_HALF(rn, rintf)
PORT_FROM_HALF(rz, truncf)
PORT_FROM_HALF(ru, ceilf)
PORT_FROM_HALF(rd, floorf)
#undef PORT_FROM_HALF

__device__ inline __half port_float2half_ru(float x) {
  const __half nearest = __float2half(x);
  const int step_up = x < 0 ? -1 : 1;
  const auto above = static_cast<unsigned short>(__half_as_ushort(nearest) + step_up);
  return __half2float(nearest) < x ? __ushort_as_half(above) : nearest;
}
__device__ inline __half port_float2half_rd(float x) { return __hneg(port_float2half_ru(-x)); }
__device__ inline __half port_float2half_rz(float x) {
  return x < 0 ? port_float2half_ru(x) : port_float2half_rd(x);
}

// A float holds every integer within a half's range exactly, so nothing is rounded twice.
#define PORT_TO_HALF(Integer, name, mode)                         \
  __device__ inline __half port_##name##2half_##mode(Integer x) { \
    return port_float2half_##mode(static_cast<float>(x));         \
  }
#define PORT_TO_HALVES(mode)         \
  PORT_TO_HALF(int, int, mode)       \
  PORT_TO_HALF(unsigned, uint, mode) \
  PORT_TO_HALF(short, short, mode)   \
  PORT_TO_HALF(unsigned short, ushort, mode)
PORT_TO_HALVES(rz)
PORT_TO_HALVES(ru)
PORT_TO_HALVES(rd)
#undef PORT_TO_HALVES
#undef PORT_TO_HALF

template <class Half>
__device__ int port_hisinf(const Half& x) {
  if (!__hisinf(x)) {
    return 0;
  }
  return __hlt(x, __hneg(x)) ? -1 : 1;
}

template <class Half>
__device__ bool port_hne(const Half& a, const Half& b) {
  return __hlt(a, b) || __hlt(b, a);
}

template <class Pair>
__device__ Pair port_hgt2(const Pair& a, const Pair& b) {
  return __hlt2(b, a);
}

template <class Pair>
__device__ Pair port_hne2(const Pair& a, const Pair& b) {
  return __hadd2(__hlt2(a, b), __hlt2(b, a));
}

template <class Pair>
__device__ bool port_hbne2(const Pair& a, const Pair& b) {
  const Pair differs = port_hne2(a, b);
  return __low2float(differs) != 0 && __high2float(differs) != 0;
}

// An unordered comparison holds where its ordered opposite does not.
#define PORT_UNORDERED(name, opposite)                     \
  template <class Pair>                                    \
  __device__ bool name(const Pair& a, const Pair& b) {     \
    return port_halves::holds_for_neither(opposite(a, b)); \
  }
PORT_UNORDERED(port_hbequ2, port_hne2)
PORT_UNORDERED(port_hbneu2, __heq2)
PORT_UNORDERED(port_hbltu2, __hge2)
PORT_UNORDERED(port_hbleu2, port_hgt2)
PORT_UNORDERED(port_hbgtu2, __hle2)
PORT_UNORDERED(port_hbgeu2, __hlt2)
#undef PORT_UNORDERED

// HIP has these two for bfloat16 only.
#define PORT_EXTREME(name, own, of_floats)                                 \
  template <class Pair>                                                    \
  __device__ Pair name(const Pair& a, const Pair& b) {                     \
    return own(a, b);                                                      \
  }                                                                        \
  __device__ inline __half2 name(const __half2& a, const __half2& b) {     \
    return __floats2half2_rn(of_floats(__low2float(a), __low2float(b)),    \
                             of_floats(__high2float(a), __high2float(b))); \
  }
PORT_EXTREME(port_hmin2, __hmin2, fminf)
PORT_EXTREME(port_hmax2, __hmax2, fmaxf)
#undef PORT_EXTREME

#endif
