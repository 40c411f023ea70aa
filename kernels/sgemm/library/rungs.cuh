// The library's rungs, for assay::sgemm and for the benchmark's compute-only rows.
#pragma once

#include "sgemm/library/gemm.cuh"
#include "sgemm/library/packed.cuh"

#include <assay/sgemm.hpp>

namespace assay::kernels {

/// Keeps every index within a tile, and every packed length, in 31 bits.
constexpr std::size_t max_sgemm_size = std::size_t{1} << 29U;

/// Throws std::invalid_argument if the sizes and pitches describe no product.
Gemm gemm_of(const SgemmArguments& arguments);

/// Why a GPU of this compute capability cannot run the rung, or null if it can.
const char* obstacle_to(SgemmRung rung, int capability);

/// If `is_wanted` is given, the product is computed only if it points to a non-zero value by then.
void run_pipelined(const Gemm& g, const LaunchSite& site, const int* is_wanted = nullptr);

void run_wmma(const PackedPair& packed, const Output& c, const LaunchSite& site);
void run_wgmma(const PackedPair& packed, const Output& c, const LaunchSite& site);

/// Whether WMMA can store whole fragments straight to c.
bool wmma_stores_directly(const Output& c);

std::size_t emulated_workspace_bytes(const Gemm& g);
void run_emulated(const Gemm& g, void* workspace, const LaunchSite& site);

/// In device memory: non-zero if the last run_emulated took the FP32 path.
const int* emulated_fallback_flag(const Gemm& g, void* workspace);

}  // namespace assay::kernels
