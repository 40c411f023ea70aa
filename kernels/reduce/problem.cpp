// The sum of n floats.
#include "common/all_cores.hpp"
#include "common/host_simd.hpp"
#include "common/openblas.hpp"

#include <assay/problems.hpp>

#include <array>
#include <atomic>
#include <cmath>
#include <numeric>

namespace assay::kernels {
namespace {

/// Separate running sums let the compiler vectorise without reordering any addition.
ASSAY_WIDE_VECTORS float sum_in_lanes(const float* in, std::size_t n) {
  std::array<float, 32> lanes{};
  std::size_t i = 0;
  for (; i + lanes.size() <= n; i += lanes.size()) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
      lanes[lane] += in[i + lane];
    }
  }
  return std::accumulate(lanes.begin(), lanes.end(), std::accumulate(in + i, in + n, 0.0F));
}

ASSAY_PROBLEM(reduce, p) {
  const bool is_gpu = p.device().is_gpu;
  const auto n = p.dim("n", {is_gpu ? 1U << 28U : 1U << 23U, 1'000'003});
  const auto in = p.input<float>("in", n);
  const auto sum = p.output<float>("sum", 1);
  p.flops(n);
  p.expect_all(sum,
               [=](double* expected) {
                 for (std::size_t i = 0; i < n; ++i) {
                   *expected += in.host(i);
                 }
               })
      .terms(n)
      .scale(std::sqrt(static_cast<double>(n) / 3));

  // Not ssum, which OpenBLAS 0.3.21 gets wrong on processors with AVX-512. The ones fit in L1.
  openblas::add_baseline(p, "OpenBLAS sdot with ones", n, [=] {
    static const std::vector<float> ones(4096, 1);
    auto* const dot =
        openblas::library().function<float(int, const float*, int, const float*, int)>(
            "cblas_sdot");
    *sum = 0;
    for (std::size_t begin = 0; begin < n; begin += ones.size()) {
      *sum += dot(static_cast<int>(std::min<std::size_t>(ones.size(), n - begin)),
                  in.data() + begin, 1, ones.data(), 1);
    }
  });
  p.variant("plain", [=] {
     *sum = std::accumulate(in.data(), in.data() + n, 0.0F);
   }).note("one running sum");
  p.variant("lanes", [=] { *sum = sum_in_lanes(in, n); }).note("32 running sums, vectorised");
  const auto sum_in_pieces = [=] {
    *sum = 0;
    on_all_cores(n, core_grain, [=](std::size_t begin, std::size_t end) {
      std::atomic_ref(*sum) += sum_in_lanes(in + begin, end - begin);
    });
  };
  const Variant all_cores = p.variant("all-cores", sum_in_pieces).note("those lanes on every core");
  detail::assign_duty(all_cores, detail::Duty::ceiling);
}

}  // namespace
}  // namespace assay::kernels
