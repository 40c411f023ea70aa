// out = in: the memory system's plainest test.
#include "common/all_cores.hpp"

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
  p.variant("all-cores", [=] {
     on_all_cores(n, core_grain, [=](std::size_t begin, std::size_t end) {
       std::memcpy(out + begin, in + begin, (end - begin) * sizeof(float));
     });
   }).note("memcpy on every core");
}

}  // namespace
}  // namespace assay::kernels
