#pragma once

#include "cuda_bf16.h"
#include "model/float8.hpp"

enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE };
enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 };

namespace assay::lanes {

template <class Use>
auto with_cuda_format(__nv_fp8_interpretation_t format, const Use& use) {
  return format == __NV_E4M3 ? use(Float8E4M3()) : use(Float8E5M2());
}

}  // namespace assay::lanes

ASSAY_LANES_FLOAT8(__nv_, e4m3, assay::Float8E4M3)
ASSAY_LANES_FLOAT8(__nv_, e5m2, assay::Float8E5M2)
ASSAY_LANES_FLOAT8_CALLS(__nv_, assay::lanes::with_cuda_format, __NV_SATFINITE)

inline std::uint8_t __nv_cvt_bfloat16raw_to_fp8(__nv_bfloat16 value, __nv_saturation_t saturation,
                                                __nv_fp8_interpretation_t format) {
  return __nv_cvt_float_to_fp8(value, saturation, format);
}
