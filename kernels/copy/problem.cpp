// out = in: the memory system's plainest test.
#include <assay/problems.hpp>

#include <cstring>

namespace assay::kernels {
namespace {

ASSAY_PROBLEM(copy, p) {
  const bool is_gpu = p.device().is_gpu;
  const auto n = p.dim("n", {is_gpu ? 1U << 28U : 1U << 23U, 1'000'003});
  const auto in = p.input<float>("in", n);
  const auto out = p.output<float>("out", n);
  p.expect(out, [=](std::size_t i) { return in.host(i); }).exact();

  p.baseline("vendor", [=] { std::memcpy(out, in, n * sizeof(float)); }).note("memcpy");
  p.variant("plain", [=] {
     const float* from = in;
     float* to = out;
     for (std::size_t i = 0; i < n; ++i) {
       to[i] = from[i];
     }
   }).note("a loop");
}

}  // namespace
}  // namespace assay::kernels
