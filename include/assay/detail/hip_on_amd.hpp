// Comes before a HIP file that is compiled for AMD. It lets HIP 5's headers, which Debian 12 has,
// work with a current clang and current device libraries. With HIP 7 it adds nothing.
#pragma once

#include <hip/hip_version.h>

// NOLINTBEGIN(bugprone-reserved-identifier): clang has dropped it, and HIP before 7 reads it.
#if HIP_VERSION_MAJOR < 7 && !defined(__AMDGCN_WAVEFRONT_SIZE)
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
#define __AMDGCN_WAVEFRONT_SIZE 32  // Under -mwavefrontsize64, define it yourself.
#else
#define __AMDGCN_WAVEFRONT_SIZE 64
#endif
#endif
// NOLINTEND(bugprone-reserved-identifier)

#if HIP_VERSION_MAJOR > 5 || __clang_major__ < 19
#include <hip/hip_runtime.h>
#else
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): HIP's names.
#define __llvm_amdgcn_rcp_f16(x) __builtin_amdgcn_rcph(x)
#define __llvm_amdgcn_rcp_2f16(v)                                        \
  (_Float16_2{__builtin_amdgcn_rcph(static_cast<__half2_raw>(v).data.x), \
              __builtin_amdgcn_rcph(static_cast<__half2_raw>(v).data.y)})

#include <hip/hip_runtime.h>

// The builtin takes only constants.
#define ASSAY_FENCE(scope)                           \
  if (order == __memory_order_acquire) {             \
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, scope); \
  } else if (order == __memory_order_release) {      \
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, scope); \
  } else {                                           \
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, scope); \
  }

/// Barriers and fences call this, and it has left the device libraries.
extern "C" __device__ inline __attribute__((always_inline)) void __atomic_work_item_fence(
    __cl_mem_fence_flags /*flags*/, __memory_order order, __memory_scope scope) {
  if (scope == __memory_scope_work_group) {
    ASSAY_FENCE("workgroup")
  } else if (scope == __memory_scope_device) {
    ASSAY_FENCE("agent")
  } else {
    ASSAY_FENCE("")
  }
}
#undef ASSAY_FENCE
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
#endif
