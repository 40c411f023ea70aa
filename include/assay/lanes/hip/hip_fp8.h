#pragma once

#include "../model/float8.hpp"
#include "hip_bf16.h"

enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };

namespace assay::lanes {

template <class Use>
auto with_hip_format(__hip_fp8_interpretation_t format, const Use& use) {
  switch (format) {
    case __HIP_E4M3: return use(Float8E4M3());
    case __HIP_E5M2: return use(Float8E5M2());
    case __HIP_E4M3_FNUZ: return use(Float8E4M3Fnuz());
    case __HIP_E5M2_FNUZ: break;
  }
  return use(Float8E5M2Fnuz());
}

}  // namespace assay::lanes

ASSAY_LANES_FLOAT8(__hip_, e4m3, assay::Float8E4M3)
ASSAY_LANES_FLOAT8(__hip_, e5m2, assay::Float8E5M2)
ASSAY_LANES_FLOAT8(__hip_, e4m3_fnuz, assay::Float8E4M3Fnuz)
ASSAY_LANES_FLOAT8(__hip_, e5m2_fnuz, assay::Float8E5M2Fnuz)
ASSAY_LANES_FLOAT8_CALLS(__hip_, assay::lanes::with_hip_format, __HIP_SATFINITE)
