// a = b + scalar * c, as in STREAM.
#include "common/all_cores.hpp"
#include "common/host_simd.hpp"
#include "common/openblas.hpp"

#include <assay/problems.hpp>

namespace assay::kernels {
namespace {

constexpr float scalar = problems::Triad::scalar;

ASSAY_WIDE_VECTORS void triad_loop(float* a, const float* b, const float* c, std::size_t n) {
  for (std::size_t i = 0; i < n; ++i) {
    a[i] = b[i] + scalar * c[i];
  }
}

ASSAY_PROBLEM(triad, p) {
  const bool is_gpu = p.device().is_gpu;
  const auto n = p.dim("n", {is_gpu ? 1U << 27U : 1U << 22U, 1'000'003});
  const auto b = p.input<float>("b", n);
  const auto c = p.input<float>("c", n);
  const auto a = p.output<float>("a", n);
  p.flops(2 * n);
  p.expect(a, [=](std::size_t i) { return b.host(i) + scalar * c.host(i); }).terms(1).scale(0.6);

  openblas::add_baseline(p, "OpenBLAS scopy, then saxpy", n, [=] {
    const auto count = static_cast<int>(n);
    openblas::call("cblas_scopy", count, b.data(), 1, a.data(), 1);
    openblas::call("cblas_saxpy", count, scalar, c.data(), 1, a.data(), 1);
  });
  p.variant("plain", [=] { triad_loop(a, b, c, n); }).note("one vectorised loop");
  const auto loop_in_pieces = [=] {
    on_all_cores(n, core_grain, [=](std::size_t begin, std::size_t end) {
      triad_loop(a + begin, b + begin, c + begin, end - begin);
    });
  };
  const Variant all_cores = p.variant("all-cores", loop_in_pieces).note("that loop on every core");
  detail::assign_duty(all_cores, detail::Duty::ceiling);
}

}  // namespace
}  // namespace assay::kernels
