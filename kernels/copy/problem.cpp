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

  const auto copy_whole = [=] { std::memcpy(out, in, n * sizeof(float)); };
  const Variant vendor = p.baseline("vendor", copy_whole).note("memcpy");
  detail::assign_duty(vendor, detail::Duty::ceiling);
  p.variant("plain", [=] {
     const float* from = in;
     float* to = out;
     for (std::size_t i = 0; i < n; ++i) {
       to[i] = from[i];
     }
   }).note("a loop");
  const auto copy_in_pieces = [=] {
    on_all_cores(n, core_grain, [=](std::size_t begin, std::size_t end) {
      std::memcpy(out + begin, in + begin, (end - begin) * sizeof(float));
    });
  };
  const Variant all_cores = p.variant("all-cores", copy_in_pieces).note("memcpy on every core");
  detail::assign_duty(all_cores, detail::Duty::ceiling);
}

}  // namespace
}  // namespace assay::kernels
