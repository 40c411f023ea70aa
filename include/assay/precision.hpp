#pragma once

#include <cstdint>

namespace assay {

/// The arithmetic that a variant claims. It sets the error bound and picks the baseline.
/// `tf32` and the narrower ones round their operands and accumulate in FP32.
enum class Precision : std::uint8_t {
  fp64,
  fp64_approximate,  ///< A hardware approximation on doubles, good to about 20 bits.
  fp32,
  fp32_emulated,  ///< FP32 accuracy from narrower products; held to FP32's bound.
  tf32,
  fp16,
  bf16,
  integer,
  fp8_e4m3,  ///< OCP or FNUZ.
  fp8_e5m2,
  fp4,
};

}  // namespace assay
