// Comes before a HIP file that nvcc compiles. HIP 5, which Debian 12 has, calls what CUDA 13 has
// removed or changed, so that is restored for HIP's own headers.
#pragma once

#if !__has_include(<hip/hip_version.h>)
#error "HIP's headers were not found; install libamdhip64-dev, or set ROCM_PATH to a ROCm folder"
#endif

#include <cuda.h>
#include <cuda_runtime.h>
#include <hip/hip_version.h>

#if CUDART_VERSION < 13000 || HIP_VERSION_MAJOR > 5
#include <hip/hip_runtime.h>
#else
// NOLINTBEGIN(readability-identifier-naming): CUDA's names.
namespace assay::detail::old_hip {

inline cudaMemLocation location_of(int device) {
  cudaMemLocation location{};
  location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  location.id = device == cudaCpuDeviceId ? 0 : device;
  return location;
}

struct Properties : cudaDeviceProp {
  int clockRate;
  int memoryClockRate;
  int computeMode;
  int kernelExecTimeoutEnabled;
  int cooperativeMultiDeviceLaunch;
};

inline cudaError_t get_properties(Properties* properties, int device) {
  *properties = {};
  cudaError_t status = cudaGetDeviceProperties(properties, device);
  const auto ask = [&](int& value, cudaDeviceAttr attribute) {
    status = status == cudaSuccess ? cudaDeviceGetAttribute(&value, attribute, device) : status;
  };
  ask(properties->clockRate, cudaDevAttrClockRate);
  ask(properties->memoryClockRate, cudaDevAttrMemoryClockRate);
  ask(properties->computeMode, cudaDevAttrComputeMode);
  ask(properties->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout);
  return status;
}

template <class T, int dimensions, cudaTextureReadMode mode>
struct texture;

}  // namespace assay::detail::old_hip

struct textureReference;
struct cudaLaunchParams;
#define cudaDeviceProp assay::detail::old_hip::Properties
#define cudaGetDeviceProperties(p, d) assay::detail::old_hip::get_properties(p, d)
#define texture assay::detail::old_hip::texture
#define cudaMemAdvise(p, n, a, d) cudaMemAdvise(p, n, a, assay::detail::old_hip::location_of(d))
#define cudaMemPrefetchAsync(p, n, d, s) \
  cudaMemPrefetchAsync(p, n, assay::detail::old_hip::location_of(d), 0, s)
#pragma push_macro("cuCtxCreate")
#undef cuCtxCreate
#define cuCtxCreate(c, f, d) cuCtxCreate_v4(c, nullptr, f, d)
#define cudaGraphAddDependencies(g, f, t, n) cudaGraphAddDependencies(g, f, t, nullptr, n)
#define cudaGraphRemoveDependencies(g, f, t, n) cudaGraphRemoveDependencies(g, f, t, nullptr, n)
#define cudaGraphGetEdges(g, f, t, n) cudaGraphGetEdges(g, f, t, nullptr, n)
#define cudaGraphNodeGetDependencies(x, d, n) cudaGraphNodeGetDependencies(x, d, nullptr, n)
#define cudaGraphNodeGetDependentNodes(x, d, n) cudaGraphNodeGetDependentNodes(x, d, nullptr, n)
#define cudaStreamGetCaptureInfo_v2(s, c, i, g, d, n) \
  cudaStreamGetCaptureInfo(s, c, i, g, d, nullptr, n)
#pragma push_macro("cudaStreamUpdateCaptureDependencies")
#undef cudaStreamUpdateCaptureDependencies
#define cudaStreamUpdateCaptureDependencies(s, d, n, f) \
  cudaStreamUpdateCaptureDependencies(s, d, nullptr, n, f)
// Gone from CUDA: these report "not supported".
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrReserved96
#define cudaLaunchCooperativeKernelMultiDevice(...) cudaErrorNotSupported
#define cudaGraphExecUpdate(...) cudaErrorNotSupported
#define cudaBindTexture(...) cudaErrorNotSupported
#define cudaBindTexture2D(...) cudaErrorNotSupported
#define cudaBindTextureToArray(...) cudaErrorNotSupported
#define cudaUnbindTexture(...) cudaErrorNotSupported
#define cudaGetTextureAlignmentOffset(...) cudaErrorNotSupported
#ifndef __CUDACC__
// It declares its graph calls for nvcc alone, though they are host code.
#include <cuda_fp16.h>
#include <cuda_profiler_api.h>
#include <hip/hip_common.h>
#define __CUDACC__  // NOLINT(bugprone-reserved-identifier)
#include <hip/hip_runtime_api.h>
#undef __CUDACC__
#endif
#include <hip/hip_runtime.h>
#undef cudaDeviceProp
#undef cudaGetDeviceProperties
#undef texture
#undef cudaMemAdvise
#undef cudaMemPrefetchAsync
#pragma pop_macro("cuCtxCreate")
#undef cudaGraphAddDependencies
#undef cudaGraphRemoveDependencies
#undef cudaGraphGetEdges
#undef cudaGraphNodeGetDependencies
#undef cudaGraphNodeGetDependentNodes
#undef cudaStreamGetCaptureInfo_v2
#pragma pop_macro("cudaStreamUpdateCaptureDependencies")
#undef cudaDevAttrCooperativeMultiDeviceLaunch
#undef cudaLaunchCooperativeKernelMultiDevice
#undef cudaGraphExecUpdate
#undef cudaBindTexture
#undef cudaBindTexture2D
#undef cudaBindTextureToArray
#undef cudaUnbindTexture
#undef cudaGetTextureAlignmentOffset
// NOLINTEND(readability-identifier-naming)
#endif
