// The public functions: check the arguments, pick a rung, and run it.
#include <assay/sgemm.hpp>

#include "sgemm/library/rungs.cuh"
#include "sgemm/library/tuning.hpp"

#include <algorithm>
#include <string>

namespace assay {
namespace kernels {
namespace {

void require(bool condition, const std::string& message) {
  if (!condition) {
    throw std::invalid_argument("assay::sgemm: " + message);
  }
}

std::size_t pitch_of(std::size_t stated, std::size_t row_length, const char* name) {
  require(stated == 0 || stated >= row_length,
          std::string(name) + " is less than the length of a stored row");
  return stated == 0 ? row_length : stated;
}

int device_attribute(cudaDeviceAttr attribute) {
  int device = 0;
  int value = 0;
  check(cudaGetDevice(&device));
  check(cudaDeviceGetAttribute(&value, attribute, device));
  return value;
}

SgemmRung choose_rung(const SgemmArguments& arguments, const Gemm& g) {
  const int capability = 10 * device_attribute(cudaDevAttrComputeCapabilityMajor) +
                         device_attribute(cudaDevAttrComputeCapabilityMinor);
  const bool is_automatic = arguments.rung == SgemmRung::automatic;
  const double products = static_cast<double>(g.c.rows) * g.c.columns * g.k;
  for (const RungRule& rule : rung_rules) {
    if (rule.precision != arguments.precision || (!is_automatic && rule.rung != arguments.rung)) {
      continue;
    }
    const char* obstacle = obstacle_to(rule.rung, capability);
    require(is_automatic || obstacle == nullptr,
            std::string("cannot use that rung: ") + (obstacle != nullptr ? obstacle : ""));
    const bool pays =
        std::min(g.c.rows, g.c.columns) >= rule.least_side && products >= rule.least_products;
    if (obstacle == nullptr && (pays || !is_automatic)) {
      return g.k >= rule.least_k ? rule.rung : SgemmRung::pipelined;
    }
  }
  throw std::invalid_argument(
      "assay::sgemm: the precision must be fp32, fp32_emulated or fp16, and a named rung must be "
      "of it");
}

std::size_t workspace_bytes_for(SgemmRung rung, const Gemm& g) {
  if (rung == SgemmRung::pipelined) {
    return 0;
  }
  if (rung == SgemmRung::emulated) {
    return emulated_workspace_bytes(g);
  }
  Carver carver(nullptr);
  carver.take_operands(g, 1);
  return carver.bytes();
}

}  // namespace

Gemm gemm_of(const SgemmArguments& arguments) {
  const auto [m, k, n] = std::array{arguments.m, arguments.k, arguments.n};
  require(std::max({m, k, n}) <= max_sgemm_size, "m, k and n may be at most 2^29");
  const auto rows = static_cast<unsigned>(m);
  const auto columns = static_cast<unsigned>(n);
  const bool has_products = arguments.alpha != 0 && m > 0 && n > 0;
  return {.a = {arguments.a, rows, pitch_of(arguments.lda, arguments.transpose_a ? m : k, "lda"),
                !arguments.transpose_a},
          .b = {arguments.b, columns, pitch_of(arguments.ldb, arguments.transpose_b ? k : n, "ldb"),
                arguments.transpose_b},
          .k = has_products ? static_cast<unsigned>(k) : 0,
          .c = {arguments.c, rows, columns, pitch_of(arguments.ldc, n, "ldc"),
                k > 0 ? arguments.alpha : 0, arguments.beta}};
}

const char* obstacle_to(SgemmRung rung, int capability) {
  if (rung != SgemmRung::wgmma && rung != SgemmRung::emulated) {
    return capability < 70 ? "it needs compute capability 7.0 or later" : nullptr;
  }
#ifdef ASSAY_BUILT_FOR_HOPPER
  return capability != 90 ? "it needs a Hopper GPU (sm_90)" : nullptr;
#elif defined(ASSAY_LANES_WAVE)
  return "the lane model does not model wgmma or TMA";
#else
  return "it needs a Hopper GPU (sm_90) and a build for one";
#endif
}

}  // namespace kernels

using namespace kernels;

std::size_t sgemm_workspace_bytes(const SgemmArguments& arguments) {
  const Gemm g = gemm_of(arguments);
  return workspace_bytes_for(choose_rung(arguments, g), g);
}

SgemmRung sgemm(const SgemmArguments& arguments) {
  const Gemm g = gemm_of(arguments);
  const SgemmRung rung = choose_rung(arguments, g);
  if (g.c.rows == 0 || g.c.columns == 0) {
    return rung;
  }
  require(g.c.data != nullptr && (g.k == 0 || (g.a.data != nullptr && g.b.data != nullptr)),
          "a, b or c is null");
  if (const std::size_t needed = workspace_bytes_for(rung, g); needed > 0) {
    require(arguments.workspace != nullptr && arguments.workspace_bytes >= needed &&
                is_multiple(arguments.workspace, 256),
            "it needs a workspace of " + std::to_string(needed) +
                " bytes, aligned to 256; ask sgemm_workspace_bytes");
  }

  const LaunchSite site{arguments.stream,
                        static_cast<unsigned>(device_attribute(cudaDevAttrMultiProcessorCount))};
  if (rung == SgemmRung::pipelined) {
    run_pipelined(g, site);
  } else if (rung == SgemmRung::emulated) {
    run_emulated(g, arguments.workspace, site);
  } else {
    const PackedPair packed = Carver(arguments.workspace).take_operands(g, 1);
    pack_halves(g, packed, site.stream);
    (rung == SgemmRung::wgmma ? run_wgmma : run_wmma)(packed, g.c, site);
  }
  return rung;
}

SgemmRung sgemm_rung_used(const SgemmArguments& arguments) {
  const Gemm g = gemm_of(arguments);
  const SgemmRung rung = choose_rung(arguments, g);
  int fell_back = 0;
  if (rung == SgemmRung::emulated) {
    check(cudaMemcpyAsync(&fell_back, emulated_fallback_flag(g, arguments.workspace), sizeof(int),
                          cudaMemcpyDeviceToHost, arguments.stream));
  }
  check(cudaStreamSynchronize(arguments.stream));
  return fell_back != 0 ? SgemmRung::pipelined : rung;
}

}  // namespace assay
