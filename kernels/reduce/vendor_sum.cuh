// The sum of the vendor's library: CUB or rocPRIM. With no storage, it only says how much it needs.
#pragma once

#include <assay/gpu.hpp>

#if defined(ASSAY_LANES_WAVE) || (defined(__HIP_PLATFORM_AMD__) && !__has_include(<rocprim/rocprim.hpp>))

namespace assay::kernels {

constexpr const char* vendor_sum_name = "CUB or rocPRIM";
#ifdef ASSAY_LANES_WAVE
constexpr const char* vendor_sum_obstacle = "the lane model does not model CUB or rocPRIM";
#else
constexpr const char* vendor_sum_obstacle = "this build has no rocPRIM";
#endif

inline void vendor_sum(void*, std::size_t&, const float*, float*, std::size_t, Stream) {
  throw std::logic_error(vendor_sum_obstacle);
}

}  // namespace assay::kernels

#elif defined(__HIP_PLATFORM_AMD__)

#include <iostream>  // rocPRIM 5 uses it unasked.
#include <rocprim/device/device_reduce.hpp>

namespace assay::kernels {

constexpr const char* vendor_sum_name = "rocprim::reduce";
constexpr const char* vendor_sum_obstacle = nullptr;

inline void vendor_sum(void* storage, std::size_t& bytes, const float* in, float* sum,
                       std::size_t n, Stream stream) {
  check(rocprim::reduce(storage, bytes, in, sum, 0.0F, n, rocprim::plus<float>(), stream));
}

}  // namespace assay::kernels

#else

#include <climits>
#include <cub/device/device_reduce.cuh>

namespace assay::kernels {

constexpr const char* vendor_sum_name = "cub::DeviceReduce::Sum";
constexpr const char* vendor_sum_obstacle = nullptr;

/// CUB is a little faster with 32-bit offsets.
inline void vendor_sum(void* storage, std::size_t& bytes, const float* in, float* sum,
                       std::size_t n, Stream stream) {
  check(n <= INT_MAX ? cub::DeviceReduce::Sum(storage, bytes, in, sum, static_cast<int>(n), stream)
                     : cub::DeviceReduce::Sum(storage, bytes, in, sum, n, stream));
}

}  // namespace assay::kernels

#endif
