// Which rung serves which product. The thresholds come from an H100.
#pragma once

#include <assay/sgemm.hpp>

#include <array>

namespace assay::kernels {

struct RungRule {
  Precision precision;
  SgemmRung rung;
  unsigned least_k = 0;       ///< Below it the rung is unfit, and the FP32 one takes over.
  unsigned least_side = 0;    ///< Below these the rung is right, but no quicker than the next.
  double least_products = 0;  ///< m k n.
};

/// The first rule that the GPU and the shape allow is taken.
constexpr std::array rung_rules{
    RungRule{Precision::fp32, SgemmRung::pipelined},
    // In a shorter sum, FP32 rounds so little that the split itself would be the larger error.
    RungRule{Precision::fp32_emulated, SgemmRung::emulated, 128, 256, 0x1p29},
    RungRule{Precision::fp32_emulated, SgemmRung::pipelined},
    RungRule{Precision::fp16, SgemmRung::wgmma, 1},
    RungRule{Precision::fp16, SgemmRung::wmma, 1},
};

}  // namespace assay::kernels
