// Matrix multiplication on floats, as a library: link assay::sgemm. See docs/sgemm.md.
#pragma once

#include <assay/gpu.hpp>
#include <assay/precision.hpp>

#include <cstddef>
#include <cstdint>

namespace assay {

enum class SgemmRung : std::uint8_t {
  automatic,
  pipelined,  ///< fp32, on CUDA cores.
  wmma,       ///< fp16, on any tensor cores.
  wgmma,      ///< fp16, on Hopper's.
  emulated,   ///< fp32-emulated, on Hopper's.
};

/// c = alpha op(a) op(b) + beta c on the current GPU. Matrices are row-major; op(a) is m x k and
/// op(b) is k x n. As in BLAS, c is not read if beta is 0, nor a and b if alpha is.
struct SgemmArguments {
  std::size_t m = 0;
  std::size_t k = 0;
  std::size_t n = 0;
  const float* a = nullptr;
  const float* b = nullptr;
  float* c = nullptr;
  bool transpose_a = false;
  bool transpose_b = false;
  std::size_t lda = 0;  ///< Floats from one stored row to the next; 0 if there is no gap.
  std::size_t ldb = 0;
  std::size_t ldc = 0;
  float alpha = 1;
  float beta = 0;
  Precision precision = Precision::fp32;  ///< fp32, fp32_emulated or fp16.
  SgemmRung rung = SgemmRung::automatic;  ///< If set, it must be of that precision class.
  Stream stream = nullptr;
  void* workspace = nullptr;  ///< Device memory, aligned to 256 bytes, for one call at a time.
  std::size_t workspace_bytes = 0;
};

/// How much workspace the call needs; none for fp32.
std::size_t sgemm_workspace_bytes(const SgemmArguments& arguments);

/// Queues the product on the stream, without waiting or allocating, and returns the rung it chose.
/// Throws std::invalid_argument for bad arguments and std::runtime_error if a launch fails.
SgemmRung sgemm(const SgemmArguments& arguments);

/// After sgemm with these arguments: waits for the stream, and returns the rung that made c. That
/// is `pipelined` if `emulated` found values whose accuracy it could not hold.
SgemmRung sgemm_rung_used(const SgemmArguments& arguments);

}  // namespace assay
