// Problems of known timing, for testing the measurement itself.
#include "calibration/chain.hpp"
#include "common/special_problems.hpp"

#include <assay/problems.hpp>

#include <algorithm>
#include <chrono>
#include <cstring>

namespace assay::kernels {
namespace {

ASSAY_PROBLEM(spin, p) {
  const auto microseconds = p.parameter("microseconds", {2, 10, 100});
  p.require(microseconds <= 10'000'000, "a spin lasts at most 10 seconds");
  const std::uint64_t wanted_ns = 1000 * microseconds;
  const auto waited_ns = p.output<std::uint64_t>("waited_ns", 1);
  p.expect(waited_ns, [=](std::size_t) { return wanted_ns; });

  p.baseline("spin", [=] {
     const auto start = std::chrono::steady_clock::now();
     std::uint64_t elapsed_ns = 0;
     while (elapsed_ns < wanted_ns) {
       elapsed_ns = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
     }
     *waited_ns = std::min(elapsed_ns, wanted_ns);
   }).note("waits by the steady clock");
}

// A little over 20 us of dependent arithmetic, its twin, and a copy that does 2% more.
ASSAY_INTERNAL_PROBLEM(_chain, p) {
  const auto steps = p.parameter("steps", {p.device().is_gpu ? 2240U : 12'000U});
  const auto seed = p.input<std::uint32_t>("seed", 1).uniform(0, 1e9);
  const auto result = p.output<std::uint32_t>("result", 1);
  const auto spare = p.scratch<std::uint32_t>("spare", 1);
  p.expect(result,
           [=](std::size_t) { return scramble(static_cast<std::uint32_t>(seed.host(0)), steps); });

  const auto with_extra = [=](std::size_t extra) {
    return [=] {
      *result = scramble(*seed, steps);
      *spare = scramble(*result, extra);
    };
  };
  p.baseline("original", with_extra(usual_extra(steps)));
  detail::assign_duty(p.variant("twin", with_extra(usual_extra(steps))), detail::Duty::twin);
  detail::assign_duty(p.variant("longer", with_extra(longer_extra(steps))), detail::Duty::slowdown);
}

// A copy and its twin: memory traffic is noisier than arithmetic.
ASSAY_INTERNAL_PROBLEM(_stream, p) {
  const auto n = p.parameter("n", {p.device().is_gpu ? 1U << 23U : 1U << 17U});
  const auto in = p.input<std::uint32_t>("in", n).uniform(0, 1e9);
  const auto out = p.output<std::uint32_t>("out", n);
  p.expect(out, [=](std::size_t i) { return in.host(i); });

  const auto copy = [=] { std::memcpy(out, in, n * sizeof(std::uint32_t)); };
  p.baseline("original", copy);
  detail::assign_duty(p.variant("twin", copy), detail::Duty::twin);
}

}  // namespace
}  // namespace assay::kernels
